// Package parts hands files to a dependency whose copies no caller could make instead.
package parts

import (
	"io"
	"os"

	"example.com/kit"
)

func Archive(offset int64, size int) {
	kit.Extract("big", size)
	kit.ExtractAt("big", offset, int64(size))
}

func Request(size int64) {
	f, _ := os.Open("big")
	kit.Upload(f, size)
}

// Here it is the caller who picks the part.
func OwnLimit(size int64) {
	f, _ := os.Open("big")
	kit.Save("part", io.LimitReader(f, size)) // want `upstream: inside kit.Save, kit.tagged`
}
