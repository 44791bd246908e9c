package watch

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// switches is a folder with an empty file for each camera that is disarmed.
type switches string

// switchesOf returns those in the storage, or else the user's for that configuration file.
func switchesOf(plan *config.Config) switches {
	if plan.Storage.Folder != "" {
		return switches(filepath.Join(plan.Storage.Folder, "disarmed"))
	}
	owner := "urls"
	if path, err := filepath.Abs(plan.Path); err == nil && plan.Path != "" {
		owner = fmt.Sprintf("%.8x", sha256.Sum256([]byte(path)))
	}
	state := cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(cmp.Or(os.Getenv("HOME"), "/var/lib"), ".local/state"))
	return switches(filepath.Join(state, "mgvision", owner, "disarmed"))
}

func (s switches) path(camera string) string { return filepath.Join(string(s), event.Escape(camera)) }

func (s switches) isArmed(camera string) bool {
	_, err := os.Stat(s.path(camera))
	return err != nil
}

func (w *watcher) storeSwitch(s switches, camera string, armed bool) {
	var err error
	if !armed {
		err = cmp.Or(os.MkdirAll(string(s), 0o777), os.WriteFile(s.path(camera), nil, 0o666))
	} else if !s.isArmed(camera) {
		err = os.Remove(s.path(camera))
	}
	if err != nil {
		w.notice(fmt.Sprintf("%s: a restart will undo the switch: %v", camera, err))
	}
}
