package main

import (
	"embed"
	"fmt"
	"io"
	"regexp"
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
	if c.NArg() != 1 || generators[c.Args().First()] == nil {
		return misuse(c, "generate takes one argument, %s", c.Command.ArgsUsage)
	}
	text, err := generators[c.Args().First()](c.App)
	if err == nil {
		_, err = io.WriteString(c.App.Writer, text)
	}
	return err
}

// urfave/cli's completions for bash and zsh would start the tool, and GStreamer, at each press of Tab.
var generators = map[string]func(*cli.App) (string, error){
	"man": manual, "fish": fishCompletion, "bash": fromTemplate("bash.tmpl"), "zsh": fromTemplate("zsh.tmpl"),
}

func manual(app *cli.App) (string, error) {
	app.Description = `mgvision runs its GStreamer elements on files and cameras. It has them built in, so it needs no installed plugin.

Flags go before or after the arguments, and nothing after **--** is a flag. Results go to standard output; notices, errors and
progress go to standard error. An output appears whole or not at all, and never replaces its input.

The exit status is 0 when done, 1 after a failure, 2 after a mistake in the command line, and 128 plus the signal's number after an interruption.
The Debian package puts the full manual in /usr/share/doc/mgvision.`
	for _, command := range app.Commands {
		command.UsageText = fmt.Sprintf("mgvision %s [FLAGS] %s\n\n%s", command.Name, command.ArgsUsage, command.Description)
		for _, flag := range command.Flags {
			if text, ok := flag.(*cli.StringFlag); ok {
				text.Usage = strings.ReplaceAll(text.Usage, "[", `\[`) // or Markdown makes a link of it
			}
		}
	}
	return app.ToManWithSection(1)
}

func fishCompletion(app *cli.App) (string, error) {
	for _, command := range app.Commands {
		for _, flag := range command.Flags {
			if text, ok := flag.(*cli.StringFlag); ok {
				text.TakesFile = flagOutlineOf(text).TakesFile
			}
		}
	}
	script, err := app.ToFishCompletion()
	for _, command := range outlineOf(app).Commands { // urfave/cli knows no choices
		for _, flag := range command.Flags {
			if flag.Choices != nil {
				script += fmt.Sprintf("complete -c mgvision -n '__fish_seen_subcommand_from %s' -l %s -x -a '%s'\n",
					command.Name, strings.TrimLeft(flag.Names[0], "-"), strings.Join(flag.Choices, " "))
			}
		}
	}
	return script, err
}

func fromTemplate(name string) func(*cli.App) (string, error) {
	return func(app *cli.App) (string, error) {
		script, err := template.New(name).Funcs(template.FuncMap{
			"join": strings.Join,
			"zsh":  strings.NewReplacer(`\`, `\\`, "'", `'\''`, "[", `\[`, "]", `\]`, ":", `\:`).Replace,
		}).ParseFS(templates, "templates/"+name)
		var text strings.Builder
		if err == nil {
			err = script.Execute(&text, outlineOf(app))
		}
		return text.String(), err
	}
}

// outline is the tool as the templates see it.
type outline struct{ Commands []commandOutline }

type commandOutline struct {
	Name, Usage string
	Flags       []flagOutline
	Words       []string // the arguments that are typed as they stand
	TakesFiles  bool
}

type flagOutline struct {
	Names     []string // with their dashes
	Value     string   // the value's name, or empty for a switch
	Usage     string
	Choices   []string
	TakesFile bool
}

// What the help's conventions say about arguments and values.
var (
	literalWord = regexp.MustCompile(`(?:^|[ \[|])([a-z]+)\b`)
	pathName    = regexp.MustCompile(`\b(CONFIG|DIR|FILE|FOLDER|IN|INPUT|MODEL|OUT)\b`)
	valueName   = regexp.MustCompile("`([^`]+)`")
	choiceList  = regexp.MustCompile(`\[one of ([^\]]+)\]`)
)

func outlineOf(app *cli.App) outline {
	var tool outline
	for _, command := range app.VisibleCommands() {
		if command.Name == "help" {
			continue
		}
		c := commandOutline{Name: command.Name, Usage: command.Usage, TakesFiles: pathName.MatchString(command.ArgsUsage)}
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
	f := flagOutline{Usage: strings.ReplaceAll(flag.GetUsage(), "`", "")}
	for _, name := range flag.Names() {
		f.Names = append(f.Names, "--"[:min(len(name), 2)]+name)
	}
	if !flag.TakesValue() {
		return f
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
