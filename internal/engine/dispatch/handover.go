package dispatch

import "github.com/zcvet/zcvet/internal/engine/stream"

// HandsOver reports whether io.Copy is sure to leave a copy to a WriteTo or ReadFrom method.
func (v Version) HandsOver(c stream.Copy) bool {
	for _, kinds := range pairings(c) {
		s := simulation{version: v, kinds: kinds}
		has := func(side stream.Side) bool {
			own := c.On(side)
			isDescribed := own.Kind != stream.Unknown && own.Kind != stream.Memory && !own.Given
			return isDescribed && s.hasTransfer(side, own)
		}
		if !has(stream.Source) && !has(stream.Destination) {
			return false
		}
	}
	return true
}
