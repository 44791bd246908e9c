package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/internal/compute"
)

// usageError is a command line that makes no sense.
type usageError struct{ command, problem string }

func (e usageError) Error() string { return fmt.Sprintf("%s; see %s --help", e.problem, e.command) }

func misuse(c *cli.Context, format string, args ...any) error {
	return usageError{command: c.Command.HelpName, problem: fmt.Sprintf(format, args...)}
}

func onUsageError(c *cli.Context, err error, _ bool) error {
	if name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); unknown {
		return misuse(c, "there is no flag --%s", name)
	}
	return misuse(c, "%v", err)
}

// outFlag names what a command writes. It is not --output, which is a property of mgflow.
func outFlag(usage, initial string) cli.Flag {
	return &cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: usage, Value: initial}
}

// flagsFirst moves a command's flags ahead of its arguments, since urfave/cli
// stops looking for flags at the first argument. Nothing after "--" is a flag.
func flagsFirst(app *cli.App, args []string) []string {
	if len(args) < 2 || app.Command(args[1]) == nil {
		return args
	}
	command := app.Command(args[1])
	flags, operands := slices.Clone(args[:2]), []string{"--"}
	for rest := args[2:]; len(rest) > 0; {
		arg := rest[0]
		rest = rest[1:]
		flag := findFlag(command, strings.TrimLeft(arg, "-"))
		switch {
		case arg == "--":
			operands, rest = append(operands, rest...), nil
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			operands = append(operands, arg)
		case arg == "-h" || arg == "--help":
			return append(slices.Clone(args[:2]), arg) // an argument would be taken for a help topic
		case flag == nil: // unknown, or given with its value
			flags = append(flags, arg)
		case len(rest) > 0 && (flag.TakesValue() || rest[0] == "true" || rest[0] == "false"):
			flags, rest = append(flags, arg+"="+rest[0]), rest[1:]
		case flag.TakesValue():
			return append(flags, arg) // the parser reports the missing value
		default:
			flags = append(flags, arg)
		}
	}
	return append(flags, operands...)
}

func findFlag(command *cli.Command, name string) cli.DocGenerationFlag {
	for _, flag := range command.Flags {
		if described, ok := flag.(cli.DocGenerationFlag); ok && slices.Contains(flag.Names(), name) {
			return described
		}
	}
	return nil
}

func parseSize(text string) (size compute.Size, err error) {
	width, height, _ := strings.Cut(strings.ToLower(text), "x")
	if size.Width, err = strconv.Atoi(width); err == nil {
		size.Height, err = strconv.Atoi(height)
	}
	if err != nil {
		return size, fmt.Errorf("size cannot be %q; give a width and a height, such as 64x36", text)
	}
	return size, nil
}
