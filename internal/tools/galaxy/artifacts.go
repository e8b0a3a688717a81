package galaxy

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
)

// Download writes the archives of collections and their dependencies to a folder, with a requirements.yml that installs them.
func (t *Tool) Download(r Request, folder string) error {
	listing := filepath.Join(folder, "requirements.yml")
	if r.Wanted.Path != "" && sys.RealPath(r.Wanted.Path) == sys.RealPath(listing) {
		return diag.Errorf(diag.Pos{}, "the download would overwrite %s", listing).WithHint("Name another folder with -p.")
	}
	in, err := t.newInstaller(r)
	if err != nil {
		return err
	}
	in.isFresh = true
	catalog := in.newCatalog()
	chosen, err := catalog.resolve()
	if err != nil {
		return err
	}
	failures := each(chosen, func(c *collection) error {
		if c.artifact != nil {
			return nil
		}
		return about("Failed to download collection "+c.String(), c.asked.At, catalog.fetch(c))
	})
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var entries []any
	for _, c := range chosen {
		name := archive.FileName(c.Name, c.Version)
		if err := copyFile(filepath.Join(folder, name), c.artifact.Path); err != nil {
			return err
		}
		entries = append(entries, value.DictOf("name", name, "version", c.Version))
		t.say("Collection '%s' was downloaded successfully", c)
	}
	t.say("Writing requirements.yml file of downloaded collections to '%s'", listing)
	return sys.WriteFile(listing, strings.NewReader(yaml.Dump(value.DictOf("collections", value.NewList(entries...)), yaml.Style{})), false)
}

func copyFile(to, from string) error {
	content, err := os.Open(from)
	if err != nil {
		return err
	}
	defer content.Close()
	return sys.WriteFile(to, content, false)
}

// Build makes the artifact of the collection in a folder.
func (t *Tool) Build(folder, output string, force bool) error {
	if !sys.IsFile(filepath.Join(folder, archive.SourceFile)) {
		return errors.New("the collection's " + filepath.Join(folder, archive.SourceFile) + " does not exist")
	}
	source, err := archive.OpenSource(folder, t.warn)
	if err != nil {
		return err
	}
	path := filepath.Join(output, archive.FileName(source.Name, source.Version))
	if sys.Exists(path) && !force {
		return diag.Errorf(diag.Pos{}, "The file '%s' already exists", path).WithHint("Use --force to build it again.")
	}
	artifact, err := t.build(source)
	if err != nil {
		return err
	}
	if err := cmp.Or(os.MkdirAll(output, 0o777), copyFile(path, artifact.Path)); err != nil {
		return err
	}
	t.say("Created collection for %s at %s", source.Name, path)
	return nil
}

// build makes an artifact in a temporary file.
func (t *Tool) build(source *archive.Source) (*archive.Artifact, error) {
	path, err := t.scratchPath()
	if err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(source.Build(file), file.Close()); err != nil {
		return nil, err
	}
	artifact, err := archive.OpenArtifact(t.ctx, path)
	if err != nil {
		return nil, err
	}
	artifact.BuiltFrom = source.Folder
	return artifact, nil
}
