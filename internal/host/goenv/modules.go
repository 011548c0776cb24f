package goenv

import (
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// ModuleRoot returns the nearest folder from dir upwards that has a go.mod, or "".
func ModuleRoot(dir string) string {
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return ""
}

// WorkModules returns the folders of the modules that go.work uses, if there is one.
func (e Env) WorkModules() (dirs []string) {
	text, err := os.ReadFile(e.GOWORK)
	if err != nil {
		return nil
	}
	work, err := modfile.ParseWork(e.GOWORK, text, nil)
	if err != nil {
		return nil // the go command says what is wrong with it
	}
	for _, use := range work.Use {
		dirs = append(dirs, resolve(filepath.Dir(e.GOWORK), use.Path))
	}
	return dirs
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// ReplacedFolders returns the folders that the replace directives of a go.mod point at.
func ReplacedFolders(goMod string) (dirs []string) {
	text, _ := os.ReadFile(goMod)
	file, err := modfile.Parse(goMod, text, nil)
	if err != nil {
		return nil // the go command reports that
	}
	for _, r := range file.Replace {
		if r.New.Version == "" { // else it names a module
			dirs = append(dirs, resolve(filepath.Dir(goMod), filepath.FromSlash(r.New.Path)))
		}
	}
	return dirs
}
