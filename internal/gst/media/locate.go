package media

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mgvision/mgvision/internal/files/pipe"
)

var uriStart = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)

// LocalPath returns the path that input names, itself or as a file: URI. It
// reports false for any other URI.
func LocalPath(input string) (string, bool) {
	if !uriStart.MatchString(input) {
		return input, true
	}
	if uri, err := url.Parse(input); err == nil && uri.Scheme == "file" {
		return cmp.Or(uri.Path, input), true // file://a.mp4 has only a host, and an error must name it
	}
	return "", false
}

// HasExtension reports whether path is named like a video.
func HasExtension(path string) bool {
	others := []string{".3gp", ".dv", ".flv", ".m2ts", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".wmv"}
	return CanWrite(path) || slices.Contains(others, strings.ToLower(filepath.Ext(path)))
}

// Name returns what messages call an input that has been opened.
func Name(input string) string {
	_, name, _ := locate(input) // opening it has met any error
	return name
}

var queryPassword = regexp.MustCompile(`(?i)([?&]\w*(?:pass|pwd|token|secret)\w*=)[^&\s]*`)

// hideQueryPasswords masks those that SRT and many cameras take in a URI's query, as url.Redacted masks the user's.
func hideQueryPasswords(text string) string { return queryPassword.ReplaceAllString(text, "${1}xxxxx") }

// locate returns input's URI, and the name for messages, which has no password.
func locate(input string) (uri, name string, err error) {
	path, local := LocalPath(input)
	if !local {
		parsed, err := url.Parse(input)
		if err != nil {
			return "", "", fmt.Errorf("the input is not a valid URI: %w", errors.Unwrap(err))
		}
		return input, hideQueryPasswords(parsed.Redacted()), nil
	}
	if path == pipe.Standard {
		return "", pipe.Name(path), nil
	}
	if _, err := os.Stat(path); err != nil {
		return "", "", fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if !filepath.IsAbs(path) {
		dir, err := os.Getwd()
		if err != nil {
			return "", "", err
		}
		// Not joined, since cleaning link/.. would change which file is meant.
		return (&url.URL{Scheme: "file", Path: dir + "/" + path}).String(), path, nil
	}
	return (&url.URL{Scheme: "file", Path: path}).String(), path, nil
}
