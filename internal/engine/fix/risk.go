package fix

import (
	"slices"
	"strings"
)

// A Risk is a clause on what a fix may change, beyond who moves the bytes.
type Risk string

// The risks. The first seven depend on the program. Of the others, each kind of plain fix has its own.
const (
	Pieces      Risk = "the code minds how the bytes are cut into calls, and they will be cut in other places"
	Overshoots  Risk = "a test that depends on the count is asked only between moves, so the copy may pass it by up to 1 MiB"
	Lags        Risk = "code that reads what another wrapper counts runs late or only now and then, and so sees other counts"
	Swapped     Risk = "the meter is told after each write, and so no longer counts the bytes of one that fails"
	Interleaved Risk = "what the code prints may go where the copy does, and would then land at other offsets"
	Unheeded    Risk = "an error from the meter no longer stops the copy, if it is about bytes that the kernel has moved"
	OnPurpose   Risk = "the wrapper may be there to avoid a kernel copy, or to force a buffer"

	WholeCopy Risk = "the kernel gets the whole copy, so counts are right but come only at its end, writes have other sizes, " +
		"errors are wrapped in another way, and closing a file does not stop it"
	Forwarded Risk = "any other code that has the type, or embeds it, may find the new method too, and then skips Read or Write, " +
		"as io.Copy and bufio do"
	Overruns Risk = "before Go 1.27, a source that is longer than the reply's Content-Length is sent whole"
	Length   Risk = "the body must be just the rest of the file, at the size that it has when the copy starts, and any trailer is lost"
	Names    Risk = "http.Dir cleans a name that fs.FS refuses, and takes an empty folder name for the current one"
	Corrects Risk = "it corrects what the program does, and not just how"
)

func overwritten(where string) Risk {
	return Risk("the program may overwrite a file in place, as at " + where +
		", and such a write to a file that was just sent changes what the peer gets")
}

// risks is a set, in the order in which they came up.
type risks []Risk

func (all *risks) add(more ...Risk) {
	for _, r := range more {
		if !slices.Contains(*all, r) {
			*all = append(slices.Clip(*all), r)
		}
	}
}

// Warn makes f unsafe, if there are any risks, and names them in its message.
func (f *Fix) Warn(all ...Risk) {
	var clauses []string
	for _, r := range all {
		clauses = append(clauses, string(r))
	}
	f.Risk = strings.Join(clauses, "; ")
	if f.Risk != "" {
		f.Message += " (unsafe: " + f.Risk + ")"
	}
}
