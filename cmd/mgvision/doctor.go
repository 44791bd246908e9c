package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/cmd/mgvision/internal/doctor"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:   "doctor",
		Usage:  "check that the elements work here, and list what is missing",
		Action: runDoctor,
	}
}

func runDoctor(c *cli.Context) error {
	if c.Args().Present() {
		return misuse(c, "doctor takes no arguments")
	}
	report := doctor.Examine(c.Context)
	var lines []string
	for _, section := range report {
		lines = append(lines, section.Title)
		for _, check := range section.Checks {
			line := fmt.Sprintf("  %-8s %s", check.Status, check.Name)
			if check.Detail != "" {
				line += ": " + check.Detail
			}
			lines = append(lines, line)
		}
	}
	if _, err := fmt.Fprintln(c.App.Writer, strings.Join(lines, "\n")); err != nil {
		return err
	}
	if !report.Healthy() {
		return errors.New("a check failed; its line above says why")
	}
	return nil
}
