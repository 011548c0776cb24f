package check

// Directive is the name of the check.
const Directive Name = "directive"

func init() {
	Register(Check{
		Name:    Directive,
		Summary: "a //zcvet: comment is malformed",
		Default: true,
		Order:   70,

		afterCopies: (*checker).directive,
	})
}

// directive reports the malformed directives. No ignore accepts one, since it may be the one at fault.
func (c *checker) directive() {
	for _, note := range c.Malformed {
		c.findings = append(c.findings, &Finding{Check: Directive, At: note.At, Message: note.Message})
	}
}
