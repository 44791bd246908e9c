package main

import (
	"embed"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"
)

//go:embed templates
var templates embed.FS

// generateCommand prints the files that an installation puts beside the tool.
// They come from the commands' own definitions, so they cannot drift from the help.
func generateCommand() *cli.Command {
	return &cli.Command{
		Name:      "generate",
		Usage:     "print the manual page, or the completion for a shell",
		ArgsUsage: "man|bash|fish|zsh",
		Hidden:    true,
		Action:    generate,
	}
}

func generate(c *cli.Context) error {
	if c.NArg() != 1 || !slices.Contains(strings.Split(c.Command.ArgsUsage, "|"), c.Args().First()) {
		return misuse(c, "generate takes one argument, %s", c.Command.ArgsUsage)
	}
	all, err := template.New("").Funcs(template.FuncMap{
		"join":  strings.Join,
		"lines": func(text string) []string { return strings.Split(text, "\n") },
		"roff":  strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`).Replace,
		"fish":  strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace,
		"zsh":   strings.NewReplacer(`\`, `\\`, "'", `'\''`, "[", `\[`, "]", `\]`, ":", `\:`).Replace,
	}).ParseFS(templates, "templates/*")
	if err != nil {
		return err
	}
	return all.ExecuteTemplate(c.App.Writer, c.Args().First()+".tmpl", outlineOf(c.App))
}

// outline is the tool as the templates see it.
type outline struct {
	Usage, Version string
	Commands       []commandOutline
}

type commandOutline struct {
	Name, Usage, Arguments, Description string
	Flags                               []flagOutline
	Words                               []string // the arguments that are typed as they stand
	TakesFiles                          bool
}

type flagOutline struct {
	Names          []string // with their dashes
	Value          string   // the value's name, or empty for a switch
	Usage, Default string
	Choices        []string
	TakesFile      bool
}

// What the help's conventions say about arguments and values.
var (
	literalWord = regexp.MustCompile(`(?:^|[ \[|])([a-z]+)\b`)
	pathName    = regexp.MustCompile(`\b(CONFIG|DIR|FILE|FOLDER|IN|INPUT|MODEL|OUT)\b`)
	valueName   = regexp.MustCompile("`([^`]+)`")
	choiceList  = regexp.MustCompile(`\[one of ([^\]]+)\]`)
)

func outlineOf(app *cli.App) outline {
	tool := outline{Usage: app.Usage, Version: app.Version}
	for _, command := range app.VisibleCommands() {
		if command.Name == "help" {
			continue
		}
		c := commandOutline{
			Name: command.Name, Usage: command.Usage, Arguments: command.ArgsUsage, Description: command.Description,
			TakesFiles: pathName.MatchString(command.ArgsUsage),
		}
		for _, word := range literalWord.FindAllStringSubmatch(command.ArgsUsage, -1) {
			c.Words = append(c.Words, word[1])
		}
		for _, flag := range command.VisibleFlags() {
			if described, ok := flag.(cli.DocGenerationFlag); ok {
				c.Flags = append(c.Flags, flagOutlineOf(described))
			}
		}
		tool.Commands = append(tool.Commands, c)
	}
	return tool
}

func flagOutlineOf(flag cli.DocGenerationFlag) flagOutline {
	f := flagOutline{Usage: strings.ReplaceAll(flag.GetUsage(), "`", ""), Default: flag.GetDefaultText()}
	for _, name := range flag.Names() {
		f.Names = append(f.Names, "--"[:min(len(name), 2)]+name)
	}
	if !flag.TakesValue() {
		return f
	}
	if f.Default == "" {
		f.Default = flag.GetValue()
	}
	f.Value = "VALUE"
	if name := valueName.FindStringSubmatch(flag.GetUsage()); name != nil {
		f.Value = name[1]
	}
	if list := choiceList.FindStringSubmatch(f.Usage); list != nil {
		f.Choices = strings.Split(list[1], ", ")
	}
	f.TakesFile = pathName.MatchString(f.Value)
	return f
}
