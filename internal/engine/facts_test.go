package engine_test

import (
	"bytes"
	"encoding/gob"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/engine/confirm"
	"github.com/zcvet/zcvet/internal/engine/facts"
)

func factsOf(t *testing.T, pkgs []*packages.Package) map[*packages.Package]*facts.Fact {
	all := map[*packages.Package]*facts.Fact{}
	for _, action := range run(t, engine.Analyzer.Requires[0], pkgs).Roots {
		fact := new(facts.Fact)
		require.True(t, action.PackageFact(action.Package.Types, fact), action)
		all[action.Package] = fact
	}
	return all
}

func encode(t *testing.T, fact *facts.Fact) []byte {
	var buf bytes.Buffer
	require.NoError(t, gob.NewEncoder(&buf).Encode(fact))
	return buf.Bytes()
}

// TestFactsSurviveGob demands that a decoded fact, by itself, leads to the same copies.
func TestFactsSurviveGob(t *testing.T) {
	sightings := 0
	for pkg, fact := range factsOf(t, append(under(t, goldenPackages, "."), under(t, appPackages, ".")...)) {
		data, decoded := encode(t, fact), new(facts.Fact)
		require.NoError(t, gob.NewDecoder(bytes.NewReader(data)).Decode(decoded))
		assert.Equal(t, fact.Toolchain, decoded.Toolchain)

		before, after := facts.Merge([]*facts.Fact{fact}), facts.Merge([]*facts.Fact{decoded})
		unit := before.Unit(pkg.PkgPath)
		if unit == nil {
			assert.Nil(t, after.Unit(pkg.PkgPath), pkg)
			continue
		}
		want := confirm.Package(before, unit, confirm.AllProofs)
		assert.Equal(t, want, confirm.Package(after, after.Unit(pkg.PkgPath), confirm.AllProofs), pkg)
		assert.True(t, bytes.Equal(data, encode(t, decoded)), "%s: a fact is passed on unchanged", pkg)
		sightings += len(want.Sightings)
	}
	assert.Positive(t, sightings)
}

func TestFactSize(t *testing.T) {
	assertSmallFacts(t, slices.Concat(under(t, goldenPackages, "."), under(t, appPackages, ".")), 3)
}

// assertSmallFacts bounds each fact by the source that it describes: that of the
// package, and of each dependency outside the standard library once.
func assertSmallFacts(t *testing.T, pkgs []*packages.Package, perSourceByte int) {
	const perPackage = 4 << 10
	for pkg, fact := range factsOf(t, pkgs) {
		bound := 0
		for dep := range packages.Postorder([]*packages.Package{pkg}) {
			if dep.Module != nil {
				bound += perPackage
				for _, file := range dep.Syntax {
					bound += perSourceByte * int(file.FileEnd-file.FileStart)
				}
			}
		}
		assert.LessOrEqual(t, len(encode(t, fact)), bound, pkg)
	}
}
