package files

import (
	"context"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// templateArgs also describes the options that the template action uses on the controller.
type templateArgs struct {
	Src           string `arg:"src,source=templates,required" doc:"The template, on the controller."`
	Dest          string `arg:"dest,required" doc:"The file to write, or the folder to write it in."`
	Force         bool   `arg:"force,default=true" doc:"Replace a file that differs. Otherwise only a missing file is written."`
	Follow        bool   `arg:"follow" doc:"Write through a link at dest, and do not replace it."`
	DirectoryMode any    `arg:"directory_mode" doc:"The permissions of the directories that are made for a dest that ends in a slash."`
	writeOptions

	TrimBlocks          bool   `arg:"trim_blocks,default=true" doc:"Drop the first newline after a block tag."`
	LstripBlocks        bool   `arg:"lstrip_blocks" doc:"Drop the blanks between the start of a line and a block tag."`
	NewlineSequence     string `arg:"newline_sequence,default=\\n" doc:"The line ending to write: \\n, \\r or \\r\\n."`
	OutputEncoding      string `arg:"output_encoding,default=utf-8" doc:"The encoding to write. The template itself is UTF-8."`
	BlockStartString    string `arg:"block_start_string,default={%" doc:"What opens a block tag."`
	BlockEndString      string `arg:"block_end_string,default=%}" doc:"What closes a block tag."`
	VariableStartString string `arg:"variable_start_string,default={{" doc:"What opens an expression."`
	VariableEndString   string `arg:"variable_end_string,default=}}" doc:"What closes an expression."`
	CommentStartString  string `arg:"comment_start_string,default={#" doc:"What opens a comment."`
	CommentEndString    string `arg:"comment_end_string,default=#}" doc:"What closes a comment."`

	Modes []int `arg:"_modes" doc:"The template's permissions, for mode: preserve."`
}

func templateModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:     "ansible.builtin.template",
		Summary:  "Renders a Jinja template into a file on a host. The mode may also be preserve, which keeps the template's.",
		Returns:  copyKeys(),
		Traits:   spec.OnlyFiles | spec.WritesSource | spec.RendersSource | spec.SelfContained | spec.Overlaid,
		LoggedAs: "ansible.legacy.copy",
		// Playbooks pass it the options of copy.
		Tolerates: []string{"remote_src", "decrypt", "local_follow"},
	}, func(ctx context.Context, t *kit.Task, args *templateArgs) (kit.Result, error) {
		if len(t.Files) != 1 {
			return nil, kit.Failf("template got no content from the controller")
		}
		return runCopy(ctx, t, &copyArgs{
			Src: args.Src, Dest: args.Dest, Force: args.Force, Follow: args.Follow,
			DirectoryMode: args.DirectoryMode, writeOptions: args.writeOptions, Modes: args.Modes,
		})
	})
}
