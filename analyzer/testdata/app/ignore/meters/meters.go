// Package meters accepts the loss that some of its types cause.
package meters

import "io"

// Accepted is a wrapper with a directive in its doc comment.
//
//zcvet:ignore progress must show
type Accepted struct{ io.Reader }

type Reported struct{ io.Reader }

type (
	//zcvet:ignore progress must show
	InGroup   struct{ io.Reader }
	Neighbour struct{ io.Reader }
)

type private struct{ io.Reader } //zcvet:ignore progress must show

func Private(r io.Reader) io.Reader { return private{r} }
