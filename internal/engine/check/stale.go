package check

// Stale is the name of the check.
const Stale Name = "stale"

// It has no hook: what is stale shows only after every other check has run, here and in each importer.
func init() {
	Register(Check{
		Name:    Stale,
		Summary: "a //zcvet:ignore or an entry of the baseline accepts nothing",
		Order:   160,
	})
}
