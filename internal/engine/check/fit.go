package check

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxMessage is the most characters that a message has. What else there is to say goes in a finding's remarks.
const MaxMessage = 200

// A wording is how much a phrase spells out.
type wording uint8

const (
	inFull wording = iota
	briefly
)

// compose returns a message in full if that fits, and else briefly.
func compose(message func(wording) string) string {
	if text := message(inFull); length(text) <= MaxMessage {
		return text
	}
	return Fit(message(briefly))
}

// Fit returns a message of at most [MaxMessage] characters. Long words, which are
// the program's names, lose their middles first, so that the sentence keeps its end.
func Fit(message string) string {
	const shortestName = 20
	words := strings.Split(message, " ")
	for width := MaxMessage / 2; width >= shortestName && length(message) > MaxMessage; width-- {
		short := slices.Clone(words)
		for i, word := range short {
			short[i] = elide(word, width)
		}
		message = strings.Join(short, " ")
	}
	return elide(message, MaxMessage)
}

// elide cuts the middle out of a text that is longer than width.
func elide(text string, width int) string {
	if length(text) <= width {
		return text
	}
	const gap = "..."
	runes, kept := []rune(text), width-len(gap)
	return string(runes[:kept-kept/2]) + gap + string(runes[len(runes)-kept/2:])
}

func length(text string) int { return utf8.RuneCountInString(text) }
