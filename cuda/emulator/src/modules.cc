// Modules and launches. The PTX says only which kernels there are; their host build is what runs.
#include "driver.h"
#include "grid.h"
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace emulator {
namespace {

const size_t MAX_JOB = 4096;

struct Module : Resource {
  std::string ptx;
  std::map<std::string, Handle> functions;
};

struct Function : Resource {
  const Kernel *kernel;
};

struct Job {
  alignas(64) uint64_t words[MAX_JOB / 8];
};

struct Link : Resource {
  std::string ptx;
};

long live_functions;

std::map<std::string, Kernel> &kernels() {
  static auto &all = *new std::map<std::string, Kernel>;
  return all;
}

void load(Handle *handle, const char *ptx) {
  require(handle && ptx, INVALID_VALUE);
  auto module = create<Module>();
  module->ptx = ptx;
  require(strstr(ptx, ".version"), INVALID_IMAGE);
  *handle = add_resource(module, counters.live.modules);
}

const Kernel &find_kernel(const std::string &ptx, const std::string &name) {
  if (ptx.find(".entry " + name + "(") == ptx.npos)
    throw report(NOT_FOUND, "the PTX has no kernel %s", name.c_str());
  if (!kernels().count(name))
    throw report(NOT_FOUND, "%s is not among the emulator's kernels; run make", name.c_str());
  const Kernel &kernel = kernels()[name];
  std::string parameter = " " + name + "_param_0[";
  size_t at = ptx.find(parameter);
  if (at != ptx.npos && strtoul(&ptx[at + parameter.size()], nullptr, 10) != kernel.job_size)
    throw report(INVALID_PTX, "the job of %s has another size in the PTX; one of the two is stale",
                 name.c_str());
  if (kernel.job_size > MAX_JOB || kernel.threads > MAX_THREADS)
    throw report(INVALID_PTX, "the job or the block of %s is too large for a GPU", name.c_str());
  return kernel;
}

// Host memory cannot be hidden from a kernel, so the job is searched for its addresses instead.
// Smaller numbers than 2^32 are taken for sizes.
void refuse_host_addresses(const Kernel &kernel, const Job &job) {
  for (size_t i = 0; i < kernel.job_size / 8; i++) {
    Address word = job.words[i];
    unsigned char resident;
    if (word >> 32 && !(word >> 48) && !is_device_address(word) &&
        mincore((void *)(word & -Address(getpagesize())), 1, &resident) == 0)
      throw report(ILLEGAL_ADDRESS, "%s has the host address %#lx at byte %zu of its job", kernel.name, word,
                   8 * i);
  }
}

void execute(const Kernel &kernel, Dim grid, const Job &job, const Context *context, uint64_t seed) {
  inject_fault("kernel");
  refuse_host_addresses(kernel, job);
  expose_only(context);
  run_grid(kernel, grid, &job, seed);
  check_margins(context, kernel.name);
}

} // namespace

void register_kernel(const Kernel &kernel) { kernels()[kernel.name] = kernel; }

API cuModuleLoadData(Handle *module, const char *ptx) {
  return call(__func__, [&] { load(module, ptx); });
}

API cuModuleLoadDataEx(Handle *module, const char *ptx, unsigned, int *, void **) {
  return call(__func__, [&] { load(module, ptx); });
}

// Linking gives the PTX back as it is.
API cuLinkCreate_v2(unsigned, int *, void **, Handle *link) {
  return call(__func__, [&] { output(link) = add_resource(create<Link>(), counters.live.modules); });
}

API cuLinkAddData_v2(Handle link, int type, const char *data, size_t size, const char *, unsigned, int *,
                     void **) {
  return call(__func__, [&] {
    const int ptx = 1;
    require(type == ptx && data && size && data[size - 1] == 0, INVALID_VALUE);
    require(strstr(data, ".version"), INVALID_PTX);
    find<Link>(link)->ptx.assign(data, size);
  });
}

API cuLinkComplete(Handle link, void **binary, size_t *size) {
  return call(__func__, [&] {
    std::string &ptx = find<Link>(link)->ptx;
    output(binary) = ptx.data(), output(size) = ptx.size();
  });
}

API cuLinkDestroy(Handle link) {
  return call(__func__, [&] {
    find<Link>(link);
    remove_resource(link);
  });
}

API cuModuleUnload(Handle handle) {
  return call(__func__, [&] {
    auto module = find<Module>(handle);
    require(module->context == current_context(), INVALID_CONTEXT);
    drain(*module->context);
    for (auto &[name, function] : module->functions)
      remove_resource(function);
    remove_resource(handle);
    module->context->check();
  });
}

API cuModuleGetFunction(Handle *handle, Handle module_handle, const char *name) {
  return call(__func__, [&] {
    require(handle && name, INVALID_VALUE);
    auto module = find<Module>(module_handle);
    module->context->check();
    if (!module->functions.count(name)) {
      auto function = create<Function>(module->context);
      function->kernel = &find_kernel(module->ptx, name);
      module->functions[name] = add_resource(function, live_functions);
    }
    *handle = module->functions[name];
  });
}

API cuLaunchKernel(Handle handle, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned dynamic_shared, Handle stream_handle,
                   void **parameters, void **extra) {
  return call(__func__, [&] {
    auto context = healthy_context();
    auto function = find<Function>(handle);
    auto stream = find_stream(stream_handle);
    const Kernel &kernel = *function->kernel;
    if (function->context != context || stream->context != context)
      throw report(INVALID_HANDLE, "%s or its stream belongs to another context than the current one",
                   kernel.name);
    if (block_x != kernel.threads || block_y != 1 || block_z != 1)
      throw report(INVALID_VALUE, "%s needs blocks of %u×1×1, not %u×%u×%u", kernel.name, kernel.threads,
                   block_x, block_y, block_z);
    if (!grid_x || !grid_y || !grid_z || grid_x > INT32_MAX || grid_y > MAX_GRID_SIDE ||
        grid_z > MAX_GRID_SIDE)
      throw report(INVALID_VALUE, "%s cannot have a grid of %u×%u×%u", kernel.name, grid_x, grid_y, grid_z);
    require(parameters && parameters[0] && !extra && !dynamic_shared, INVALID_VALUE);

    auto job = std::make_shared<Job>();
    memcpy(job->words, parameters[0], kernel.job_size);
    kernel.clear_padding(job->words);
    uint64_t seed = uint64_t(setting("MGVISION_EMULATOR_SEED", 1)) << 32 ^ counters.launches;
    Dim grid{grid_x, grid_y, grid_z};
    enqueue(stream,
            [&kernel, grid, job, context, seed] { execute(kernel, grid, *job, context.get(), seed); });
    counters.launches++;
    counters.devices[context->device].launches++;
  });
}

} // namespace emulator
