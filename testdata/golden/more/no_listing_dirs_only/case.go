// Package no_listing_dirs_only wraps only the folders of an http.Dir, so files
// stay bare.
//
//golden:kernel=sendfile
package no_listing_dirs_only

import (
	"io/fs"
	"net/http"

	"golden/rig"
)

type noListing struct{ http.FileSystem }
type quiet struct{ http.File }

func (quiet) Readdir(int) ([]fs.FileInfo, error) { return nil, nil }
func (n noListing) Open(name string) (http.File, error) {
	f, err := n.FileSystem.Open(name)
	if err != nil {
		return nil, err
	}
	if st, err := f.Stat(); err == nil && st.IsDir() {
		return quiet{f}, nil
	}
	return f, nil
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.FileServer(noListing{http.Dir(e.Dir)}))
}
