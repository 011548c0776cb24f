package known

import (
	"strings"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// An effect is something that a call of the standard library does, whatever it returns.
type effect uint8

const (
	copies effect = iota + 1 // it moves the bytes from one stream to another
	waits                    // it sleeps, blocks or checks a context
	logs                     // it writes a message for people
)

// effects has the functions with each effect, by import path. A method is "Type.Method", and "*" is the whole package.
var effects = map[string]map[effect]string{
	"bufio":             {copies: "Reader.WriteTo Writer.ReadFrom"},
	"context":           {waits: "Cause Context.Done Context.Err"},
	"fmt":               {logs: "Print Printf Println"},
	"io":                {copies: "Copy CopyBuffer CopyN copyBuffer"},
	"log":               {logs: "*"},
	"log/slog":          {logs: "*"},
	"net":               {copies: "TCPConn.ReadFrom TCPConn.WriteTo"},
	"net/http":          {copies: "response.ReadFrom"},
	"net/http/httputil": {copies: "ReverseProxy.copyBuffer"},
	"os":                {copies: "File.ReadFrom File.WriteTo"},
	"runtime":           {waits: "Gosched"},
	"sync":              {waits: "Cond.Wait WaitGroup.Wait"},
	"time":              {waits: "After Sleep Timer.Reset"},
}

func (e effect) of(pkg, name string) bool {
	for listed := range strings.FieldsSeq(effects[pkg][e]) {
		if listed == name || listed == "*" {
			return true
		}
	}
	return false
}

// MovesBytes reports whether a function of the standard library itself copies one stream to another.
func MovesBytes(pkg, name string) bool { return copies.of(pkg, name) }

// Logs reports whether a function of the standard library writes a message for people.
func Logs(pkg, name string) bool { return logs.of(pkg, name) }

// Waits reports whether a function of the standard library sleeps, blocks or checks
// a context, or whether it is a method that sets a deadline, on a type of any package.
func Waits(pkg, name string) bool {
	_, method, _ := strings.Cut(name, ".")
	return waits.of(pkg, name) || SetsDeadline(method)
}

// SetsDeadline reports whether a method of a connection has such a name.
func SetsDeadline(method string) bool {
	return strings.HasPrefix(method, "Set") && strings.HasSuffix(method, "Deadline")
}

// WaitUse says what a call of a function that may wait asks of a copy.
func WaitUse(fn ir.Ref) stream.Use {
	_, method, _ := strings.Cut(fn.Name, ".")
	if ChecksContext(fn) || SetsDeadline(method) || fn == resetTimer {
		return stream.Renews
	}
	return stream.Controls
}

var resetTimer = ir.Ref{Pkg: "time", Name: "Timer.Reset"}

// WaitReason says, for people, how a function that may wait does so.
func WaitReason(fn ir.Ref) string {
	switch {
	case ChecksContext(fn):
		return "checks a context"
	case strings.HasSuffix(fn.Name, "Deadline"):
		return "sets a deadline"
	case fn == ir.Ref{Pkg: "time", Name: "Sleep"}:
		return "sleeps"
	case fn == resetTimer:
		return "resets a timer"
	}
	return "may wait in " + fn.Name
}

// ChecksContext reports whether a function that waits does so by looking at a context.
func ChecksContext(fn ir.Ref) bool { return fn.Pkg == "context" }
