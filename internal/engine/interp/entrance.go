package interp

import "github.com/zcvet/zcvet/internal/engine/ir"

// Entrance returns the call by which the analysed module comes to home, if that lies in
// another of the user's modules. The trail is that of whatever happens at home.
func (w *World) Entrance(home ir.Place, via *Trail) ir.Place {
	inModule := func(u *ir.Unit) bool { return u != nil && u.Module == w.Own.Module }
	if !home.IsValid() || inModule(home.Unit()) {
		return ir.Place{}
	}
	for ; via != nil; via = via.Up {
		if inModule(via.At.Unit()) {
			return via.At
		}
	}
	return w.Graph.Nearest(home.Func, inModule)
}
