package area

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// Value is a number from 0 to 1 that belongs to the zone of that name.
type Value struct {
	Name   string
	Number float64
}

// ParseValues reads "door:0.8;yard:0.3". Line breaks also part them.
func ParseValues(text string) (values []Value, err error) {
	if text, err = unicode.UTF8BOM.NewDecoder().String(text); err != nil {
		return nil, err
	}
	for part := range strings.FieldsFuncSeq(text, isSeparator) {
		if part = strings.TrimSpace(part); part == "" {
			continue
		}
		name, digits, _ := strings.Cut(part, ":")
		number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
		switch name = strings.TrimSpace(name); {
		case err != nil || name == "" || !(number >= 0 && number <= 1):
			return nil, fmt.Errorf("%.60q is not a zone's name and a number from 0 to 1; write them as door:0.8;yard:0.3", part)
		case slices.ContainsFunc(values, func(v Value) bool { return v.Name == name }):
			return nil, fmt.Errorf("%.60q comes twice", name)
		case len(values) == MaxZones:
			return nil, fmt.Errorf("more than the limit of %d zones", MaxZones)
		}
		values = append(values, Value{name, number})
	}
	return values, nil
}
