package display

import (
	"fmt"

	"github.com/zcvet/zcvet/internal/host/driver"
)

// Tally counts some findings, and those that zcvet can mend.
func Tally(findings []driver.Finding) string {
	safe, unsafe := 0, 0
	for _, f := range findings {
		switch {
		case f.Fix != nil && f.Fix.Risk == "":
			safe++
		case f.Fix != nil || f.Unsafe != nil:
			unsafe++
		}
	}
	text := Count(len(findings), "finding", "findings")
	switch {
	case safe > 0 && unsafe > 0:
		return fmt.Sprintf("%s; zcvet -fix mends %d, and with -unsafe-fixes %d more", text, safe, unsafe)
	case safe > 0:
		return fmt.Sprintf("%s; zcvet -fix mends %d", text, safe)
	case unsafe > 0:
		return fmt.Sprintf("%s; zcvet -fix -unsafe-fixes mends %d", text, unsafe)
	}
	return text
}

// Repair says in a line what can be done about a finding, or why zcvet cannot do it.
func Repair(f driver.Finding) string {
	switch {
	case f.Fix != nil:
		return Safe(f.Fix.Message)
	case f.Unsafe != nil:
		return "with -unsafe-fixes: " + Safe(f.Unsafe.Message)
	case f.Refusal != nil:
		return "none, since " + Safe(f.Refusal.Why) + "; by hand, see " + f.Refusal.URL
	}
	return ""
}
