package driver

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/cache"

	"github.com/zcvet/zcvet/internal/host/goenv"
)

// CacheVariable names the environment variable that holds the cache's folder, or
// "off". The default is the folder zcvet in [os.UserCacheDir].
const CacheVariable = "ZCVET_CACHE"

// A store is the cache on disk, in the format of the go command's. That checks
// each entry against its hash, and is safe for several processes at once. Any
// failure is a miss, and the nil store has nothing.
type store struct {
	cache *cache.Cache
	build string
}

func openStore() *store {
	dir := os.Getenv(CacheVariable)
	if dir == "off" {
		return nil
	}
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return nil
		}
		dir = filepath.Join(user, "zcvet")
	}
	build, err := goenv.BuildID()
	if err != nil || os.MkdirAll(dir, 0o777) != nil {
		return nil
	}
	c, err := cache.Open(dir)
	if err != nil {
		return nil
	}
	return &store{c, build}
}

func (s *store) id(k key, name string) cache.ActionID {
	return sha256.Sum256(fmt.Appendf(nil, "%s %x %s", s.build, k, name))
}

func (s *store) get(k key, name string) ([]byte, bool) {
	if s == nil {
		return nil, false
	}
	data, _, err := s.cache.GetBytes(s.id(k, name))
	return data, err == nil
}

func (s *store) put(k key, name string, data []byte) {
	if s != nil {
		_ = s.cache.PutBytes(s.id(k, name), data) // the next run makes it again
	}
}

// trim removes, once a day, the entries that no run has used for five days.
func (s *store) trim() {
	if s != nil {
		_ = s.cache.Trim()
	}
}

// save stores something that was made of u. Text that is still being typed is
// not worth the room.
func (d *Driver) save(u *unit, name string, data []byte) {
	if !u.unsaved && !d.tainted.Load() {
		d.cache.put(u.key, name, data)
	}
}
