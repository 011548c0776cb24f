package driver

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
)

// An Overlay maps absolute paths to unsaved text that stands in for the files
// on disk. The nil Overlay is the disk alone.
type Overlay map[string][]byte

// ReadFile returns the text of a file, which the caller must not change.
func (o Overlay) ReadFile(path string) ([]byte, error) {
	if text, ok := o[path]; ok {
		return text, nil
	}
	return os.ReadFile(path)
}

// over returns o, with the files of base that it lacks.
func (o Overlay) over(base Overlay) Overlay {
	if len(base) == 0 {
		return o
	}
	all := maps.Clone(base)
	maps.Copy(all, o)
	return all
}

// stamp returns a string that changes whenever the file does, without reading
// the disk's copy.
func (o Overlay) stamp(path string) string {
	if text, ok := o[path]; ok {
		sum := sha256.Sum256(text)
		return string(sum[:])
	}
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size())
}
