package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/owner"
	"github.com/zcvet/zcvet/internal/host/goenv"
)

// vetConfig returns the file in which go vet describes one package.
func vetConfig(args []string) (name string, ok bool) {
	name = args[len(args)-1]
	return name, strings.HasSuffix(name, ".cfg")
}

// A vetUnit is the part of that description which zcvet reads itself.
type vetUnit struct {
	Dir                       string
	ModulePath, ModuleVersion string
	VetxOnly                  bool // it is only a dependency, whose findings go vet does not ask for
}

// wantsFactsOnly reports whether the findings of go vet's package can be skipped.
//
// Go 1.26 caches a package's output under one key, whether it was named or only
// imported. After "go vet ./b", a run on ./... would replay nothing for the
// package a that b imports. So on that release, a package that the user may name
// later has its file changed to ask for the findings now.
func wantsFactsOnly(config string, args []string) (bool, error) {
	text, err := os.ReadFile(config)
	if err != nil {
		return false, err
	}
	var unit vetUnit
	if err := json.Unmarshal(text, &unit); err != nil {
		return false, err
	}
	isReplayed := goenv.Language(os.Getenv("GOVERSION")) == "go1.26"
	// That would edit a package that was not named, and go vet does not replay it.
	editsFiles := isSet(args, "fix") && !isSet(args, "diff")
	mayHideFindings := unit.VetxOnly && isReplayed && unit.isEditable()
	if !mayHideFindings || editsFiles {
		return unit.VetxOnly, nil
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return false, err
	}
	delete(fields, "VetxOnly")
	text, err = json.Marshal(fields)
	if err != nil {
		return false, err
	}
	return false, os.WriteFile(config, text, 0o600) // it is in go vet's scratch folder
}

func (u vetUnit) isEditable() bool {
	file := filepath.Join(u.Dir, "any.go") // its GoFiles may all be cgo's output, which lies elsewhere
	module := &analysis.Module{Path: u.ModulePath, Version: u.ModuleVersion}
	return owner.Of(module, file).Editable && !owner.InToolchain(file)
}

// isSet reports whether args turn a Boolean flag on.
func isSet(args []string, name string) bool {
	value, found := flagValue(args, name)
	on, err := strconv.ParseBool(value) // with no "=", the value is the next argument
	return found && (on || err != nil)
}
