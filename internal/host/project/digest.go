package project

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/zcvet/zcvet/internal/host/baseline"
	"github.com/zcvet/zcvet/internal/host/goenv"
	"github.com/zcvet/zcvet/internal/host/settings"
)

// Digest returns a hash of every settings file and baseline that a run from the
// project's folder can meet. It fails if one of those baselines is broken.
func (p *Project) Digest(ctx context.Context) (string, error) {
	files := []string{p.Settings.Path}
	roots, _ := goList(ctx, p.dir, "-m") // none outside a module; a broken one is the host's to report
	for _, root := range roots {
		if _, err := p.baseline(root); err != nil {
			return "", err
		}
		above, _ := settings.Find(root)
		files = append(files, filepath.Join(root, baseline.FileName), above)
		for _, library := range goenv.ReplacedFolders(filepath.Join(root, "go.mod")) {
			files = append(files, filepath.Join(library, baseline.FileName))
		}
		// go vet runs its tool in each package's folder, which may have settings of its own.
		_ = filepath.WalkDir(root, func(name string, d fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case d.IsDir() && name != root && holdsNoPackages(d.Name()):
				return fs.SkipDir
			case d.Name() == settings.FileName:
				files = append(files, name)
			}
			return nil
		})
	}
	h := sha256.New()
	for _, name := range files {
		if text, err := os.ReadFile(name); err == nil {
			fmt.Fprintf(h, "%q %q\n", name, text)
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil)), nil
}

func holdsNoPackages(folder string) bool {
	return strings.HasPrefix(folder, ".") || folder == "node_modules"
}

// goList returns the folders of the packages or modules that the go command lists.
func goList(ctx context.Context, dir string, args ...string) ([]string, error) {
	cmd := exec.CommandContext(ctx, "go", append([]string{"list", "-e", "-f={{.Dir}}"}, args...)...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list in %s: %w", dir, err)
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' || r == '\r' }), nil
}
