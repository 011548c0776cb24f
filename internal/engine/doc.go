// Package engine is zcvet's analysis pass. It wires together the stages, which
// are the packages below it; docs/design.md walks through them.
//
// Package analyzer is its public face. The hosts in internal/host also use what
// only a driver of whole modules needs: [Mend], and results that can be cached.
package engine
