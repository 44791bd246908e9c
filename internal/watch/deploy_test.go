package watch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/watch/camera"
	"github.com/mgvision/mgvision/internal/watch/config"
)

// The cameras are checked as at the start of Watch, and nothing is connected to.
func TestTheDeployedConfigurationIsValid(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(elements.Register())

	// A folder stands in for the pod's mount of the example Secret.
	dir := t.TempDir()
	content, err := os.ReadFile("../../deploy/secret.example.yaml")
	check(err)
	var secret struct {
		Files map[string]string `yaml:"stringData"`
	}
	check(yaml.Unmarshal(content, &secret))
	for name, password := range secret.Files {
		check(os.WriteFile(filepath.Join(dir, name), []byte(password), 0o600))
	}
	content, err = os.ReadFile("../../deploy/base/cameras.yaml")
	check(err)
	path := filepath.Join(dir, "cameras.yaml")
	check(os.WriteFile(path, []byte(strings.ReplaceAll(string(content), "/run/secrets/mgvision", dir)), 0o600))

	plan, err := readSources([]string{path}, nil, config.Storage{})
	check(err)
	for _, settings := range plan.Cameras {
		check(camera.Check(t.Context(), settings))
	}
	check(plan.MQTT.Check())
	_, err = plan.Web.Password()
	check(err)
}
