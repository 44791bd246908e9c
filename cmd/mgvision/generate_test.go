package main

import (
	"io"
	"os/exec"
	"strings"
	"testing"
)

func generated(t *testing.T, format string) string {
	t.Helper()
	status, stdout, stderr := tool(t, "generate", format)
	if status != 0 {
		t.Fatalf("generate %s: status %d, %s", format, status, stderr)
	}
	return stdout
}

func TestManualHasEveryCommandAndFlag(t *testing.T) {
	app, err := newApp(io.Discard, io.Discard)
	must(t, err)
	sections := map[string]string{}
	for section := range strings.SplitSeq(strings.ReplaceAll(generated(t, "man"), `\-`, "-"), "\n.SH ") {
		sections[strings.Fields(section)[0]] = section
	}
	for _, command := range app.Commands {
		section, listed := sections[command.Name]
		if listed == command.Hidden {
			t.Errorf("%s: hidden is %v, and listed is %v", command.Name, command.Hidden, listed)
		}
		for _, flag := range command.VisibleFlags() {
			if !strings.Contains(section, "-"+flag.Names()[0]) {
				t.Errorf("the section on %s lacks %s", command.Name, flag.Names()[0])
			}
		}
	}
}

func TestBashCompletes(t *testing.T) {
	// compopt works only under readline; its stand-in shows that files are asked for.
	script := generated(t, "bash") + `
		compopt() { echo FILES; }
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		_mgvision mgvision "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
		echo "${COMPREPLY[@]}"`
	for typed, want := range map[string]string{
		"de":                     "demo denoise",
		"gen":                    "",
		"--v":                    "--version",
		"help fl":                "flow",
		"denoise ":               "FILES",
		"denoise in.png --stre":  "--strength",
		"denoise --preset b":     "balanced best",
		"denoise --preset = f":   "fast",
		"denoise --strength ":    "",
		"denoise --temporal ":    "FILES",
		"denoise -- -":           "FILES",
		"flow --output a":        "arrows",
		"flow -o ":               "FILES",
		"train --out ":           "FILES",
		"match --model ":         "FILES",
		"match --model m.eigen ": "FILES",
		"watch ":                 "FILES",
		"demo ":                  "FILES",
		"bench p":                "poisson",
		"doctor ":                "",
	} {
		words := append([]string{"-c", script, "bash", "mgvision"}, strings.Split(typed, " ")...)
		output, err := exec.CommandContext(t.Context(), "bash", words...).CombinedOutput()
		if got := strings.TrimSpace(string(output)); err != nil || got != want {
			t.Errorf("%q completes to %q (%v), want %q", typed, got, err, want)
		}
	}
}

func TestFishOffersFilesOnlyWhereTheyFit(t *testing.T) {
	script := generated(t, "fish")
	for _, want := range []string{"from match' -l model", "from denoise' -f -l strength"} {
		if !strings.Contains(script, want) {
			t.Errorf("the script lacks %q", want)
		}
	}
}

func TestGenerateRefusesAnUnknownFormat(t *testing.T) {
	if status, stdout, stderr := tool(t, "generate", "tcsh"); status != exitUsage || stdout != "" || !strings.Contains(stderr, "bash") {
		t.Errorf("status %d, output %q, error %q", status, stdout, stderr)
	}
}
