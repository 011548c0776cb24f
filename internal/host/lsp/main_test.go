package lsp_test

import (
	"os"
	"testing"

	"github.com/zcvet/zcvet/internal/host/driver"
)

func TestMain(m *testing.M) {
	os.Setenv(driver.CacheVariable, "off") // leave the user's cache alone
	m.Run()
}
