package engine

// The parts of [Check.Page].
var (
	PageTexts  = Check.texts
	RenderPage = Check.page
)
