// Release builds the archives of a release, and their checksums. The same
// source and toolchain give the same bytes.
//
// Run it from the root of the checkout:
//
//	go run ./internal/lab/cmd/release [-o DIR] [-targets OS/ARCH,...] VERSION
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"
)

const allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

func main() {
	log.SetFlags(0)
	log.SetPrefix("release: ")
	dir := flag.String("o", "dist", "`folder` to write to")
	targets := flag.String("targets", allTargets, "comma-separated `list` of systems to build for")
	flag.Parse()
	if version := flag.Arg(0); flag.NArg() != 1 || version == "" || semver.Canonical(version) != version {
		log.Fatal("give one version, such as v1.2.0, after the flags")
	}
	if err := release(*dir, flag.Arg(0), strings.Split(*targets, ",")); err != nil {
		log.Fatal(err)
	}
}

func release(dir, version string, targets []string) error {
	texts, err := readIfPresent("README.md", "LICENSE")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, target := range targets {
		goos, goarch, ok := strings.Cut(target, "/")
		if !ok {
			return fmt.Errorf("target %q is not OS/ARCH", target)
		}
		program, err := build(version, goos, goarch)
		if err != nil {
			return fmt.Errorf("building for %s: %w", target, err)
		}
		name, pack := fmt.Sprintf("zcvet_%s_%s_%s", version, goos, goarch), writeTarGz
		if goos == "windows" {
			name, pack = name+".zip", writeZip
		} else {
			name += ".tar.gz"
		}
		var archive bytes.Buffer
		if err := pack(&archive, append([]file{program}, texts...)); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), archive.Bytes(), 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
		fmt.Println(filepath.Join(dir, name))
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums.Bytes(), 0o644)
}

func build(version, goos, goarch string) (file, error) {
	scratch, err := os.MkdirTemp("", "zcvet-release")
	if err != nil {
		return file{}, err
	}
	defer os.RemoveAll(scratch)
	name := "zcvet"
	if goos == "windows" {
		name += ".exe"
	}
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", filepath.Join(scratch, name),
		"-ldflags=-s -w -X github.com/zcvet/zcvet/internal/host/goenv.release="+version, "./cmd/zcvet")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return file{}, err
	}
	data, err := os.ReadFile(filepath.Join(scratch, name))
	return file{name, 0o755, data}, err
}

func readIfPresent(names ...string) ([]file, error) {
	var files []file
	for _, name := range names {
		data, err := os.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		files = append(files, file{name, 0o644, data})
	}
	return files, nil
}
