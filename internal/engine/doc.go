// Package engine is zcvet's analysis pass. The function run, in pass.go, wires together
// the stages, which are the packages below this one; docs/design.md walks through them.
//
// Package analyzer is its public face. The hosts in internal/host also use what
// only a driver of whole modules needs: [Mend], and [Fixes] that can be cached.
package engine
