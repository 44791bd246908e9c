// The way into every call, and the tests' controls: settings, counters and faults.
#include "driver.h"
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <sstream>

namespace emulator {

Counters counters;
bool initialized;

namespace {

struct Fault {
  Result error;
  long after;
  bool once;
};

// Globals are never destroyed, since other threads may call while the process exits.
std::mutex lock;
auto &faults = *new std::map<std::string, Fault>;
auto &calls = *new std::map<std::string, long>;

std::string unversioned(const std::string &name) { return name.substr(0, name.find("_v2")); }

// Parses CALL:CODE[:AFTER[:once]],…
[[maybe_unused]] const bool environment_read = [] {
  const char *list = getenv("MGVISION_EMULATOR_FAIL");
  std::istringstream items(list ? list : "");
  for (std::string item; getline(items, item, ',');) {
    char name[64], mode[8] = "";
    int error;
    long after = 0;
    if (sscanf(item.c_str(), "%63[^:]:%d:%ld:%7s", name, &error, &after, mode) >= 2)
      faults[unversioned(name)] = {Result(error), after, mode == std::string("once")};
    else
      report(INVALID_VALUE, "MGVISION_EMULATOR_FAIL: %s is not CALL:CODE[:AFTER[:once]]", item.c_str());
  }
  return true;
}();

} // namespace

long setting(const char *variable, long otherwise) {
  const char *text = getenv(variable);
  if (!text || !*text)
    return otherwise;
  char *end;
  long value = strtol(text, &end, 10);
  if (*end || value < 0)
    throw report(INVALID_VALUE, "%s is %s; set it to a whole number", variable, text);
  return value;
}

void inject_fault(const std::string &name) {
  calls[name]++;
  auto found = faults.find(name);
  if (found == faults.end() || found->second.after-- > 0)
    return;
  Result error = found->second.error;
  if (found->second.once)
    faults.erase(found);
  throw error;
}

Result call(const char *name, const std::function<void()> &body, bool needs_init) {
  std::lock_guard guard(lock);
  Result result = SUCCESS;
  try {
    inject_fault(unversioned(name));
    require(initialized || !needs_init, NOT_INITIALIZED);
    body();
  } catch (Result error) {
    result = error;
  } catch (const std::bad_alloc &) {
    result = OUT_OF_MEMORY;
  }
  expose_only(nullptr);
  return result;
}

API emulator_read(Counters *out) {
  std::lock_guard guard(lock);
  *out = counters;
  return SUCCESS;
}

API emulator_calls(const char *name, long *count) {
  std::lock_guard guard(lock);
  *count = calls[unversioned(name)];
  return SUCCESS;
}

// An error of SUCCESS removes the fault.
API emulator_fail(const char *name, Result error, long after, int once) {
  std::lock_guard guard(lock);
  if (error == SUCCESS)
    faults.erase(unversioned(name));
  else
    faults[unversioned(name)] = {error, after, once != 0};
  return SUCCESS;
}

API emulator_heal() {
  std::lock_guard guard(lock);
  heal_contexts();
  return SUCCESS;
}

} // namespace emulator
