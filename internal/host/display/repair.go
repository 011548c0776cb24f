package display

import "github.com/zcvet/zcvet/internal/host/driver"

// Repair says in a line what can be done about a finding, or why zcvet cannot do it.
func Repair(f driver.Finding) string {
	switch {
	case f.Fix != nil:
		return Safe(f.Fix.Message)
	case f.Unsafe != nil:
		return "with -unsafe-fixes: " + Safe(f.Unsafe.Message)
	case f.Refusal != nil:
		return "none, since " + Safe(f.Refusal.Why) + `; by hand, see "` + f.Refusal.Section + `" at ` + f.Refusal.URL
	}
	return ""
}
