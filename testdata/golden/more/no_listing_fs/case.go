// Package no_listing_fs hides folder listings by wrapping each file of an
// http.Dir.
//
//golden:kernel=none fix=yes
package no_listing_fs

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
	return quiet{f}, nil // want `hidden: quiet hides.*sendfile`
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.FileServer(noListing{http.Dir(e.Dir)}))
}
