package display

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableANSI asks the console to interpret ANSI codes, which older ones do not
// by default.
func enableANSI(f *os.File) bool {
	console := windows.Handle(f.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
