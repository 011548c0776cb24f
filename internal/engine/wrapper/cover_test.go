package wrapper_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine/bound"
)

// TestLikeStacksAreThinned has more stacks than are listed, which differ only in wrappers that hand everything on.
func TestLikeStacksAreThinned(t *testing.T) {
	const forwarding = `
		type fwd struct{ io.Writer }
		func (f fwd) ReadFrom(r io.Reader) (int64, error) { return io.Copy(f.Writer, r) }`
	code := `func send(w io.Writer) { io.Copy(outer{w}, os.Stdin) }
		type outer struct{ io.Writer }
		func run(x []bool) { c, _ := net.Dial("tcp", ""); var w io.Writer = c
	`
	for i := range 2 * bound.Stacks {
		code += fmt.Sprintf("if x[%d] { w = fwd{w} }\n", i)
	}
	assert.Less(t, len(destinations(t, code+"send(w) }"+forwarding)), bound.PlainStacks)
}
