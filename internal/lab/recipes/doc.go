// Package recipes tests the code in the manual, which is that of the module testdata/recipes.
package recipes
