package layers

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	moduleName = regexp.MustCompile(`([mM]odule\.(Name|FullName)|call\.Module|HocModule|\b(t|task|Task)\.Action)\)?$`)
	message    = regexp.MustCompile(`\.Error\(\)|\.Msg$|\.Hint$|\.Reason$|diag\.Message\(|\.Text\("msg"\)`)
	searches   = regexp.MustCompile(`^(strings\.(Contains|HasPrefix|HasSuffix|CutPrefix|CutSuffix|Index)|slices\.Contains)$`)
)

// exempt says why a function may look at a name or at a message.
var exempt = map[string]string{
	"web.LacksCommonTLS":        "crypto/tls has no types for these errors",
	"yaml.parse":                "yaml.v3 has none",
	"packages.helmRepository":   "the message is Helm's",
	"executor.refusesArguments": "the message is a Python module's",
	"failure.missingProgram":    "the message may be a Python module's",
	"filtertest.answer":         "it compares with recorded messages",
	"roletest.isAbout":          "the user's test gives the words",
	"roletest.verifyFailed":     "the user's test gives the words",
	"roletest.usualResult":      "it is a table of each module's result",
	"expand.SearchedFolder":     "Ansible picks first_found's folder by the letters of the action",
}

func TestCodeAsksForTraitsAndCodes(t *testing.T) {
	require.NoError(t, filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, "../../")
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") ||
			strings.HasPrefix(name, "internal/base/spec/") || strings.HasPrefix(name, ".") {
			return err
		}
		for _, fault := range faultsIn(t, path, nil) {
			t.Error(fault)
		}
		return nil
	}))
}

func TestTheCheckHasTeeth(t *testing.T) {
	for source, faults := range map[string]int{
		`_ = t.Module.Name == "copy"`:                     1,
		`switch module.Name { case "copy": }`:             1,
		`_ = slices.Contains(names, call.Module)`:         1,
		`_ = strings.Contains(err.Error(), "not found")`:  1,
		`_ = strings.HasPrefix(problem.Msg, "No filter")`: 1,
		`_ = strings.Contains(result.Text("msg"), "no")`:  1,
		`_ = t.Action == "" || t.Is(spec.Guard)`:          0,
	} {
		assert.Len(t, faultsIn(t, "x.go", "package x; func f() {"+source+"}"), faults, source)
	}
}

func faultsIn(t *testing.T, path string, source any) (faults []string) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, source, 0)
	require.NoError(t, err)
	ast.Inspect(file, func(node ast.Node) bool {
		if function, isFunction := node.(*ast.FuncDecl); isFunction && exempt[file.Name.Name+"."+function.Name.Name] != "" {
			return false
		}
		for _, subject := range testedBy(node) {
			if text := types.ExprString(subject); moduleName.MatchString(text) {
				faults = append(faults, positions.Position(node.Pos()).String()+": ask spec for a trait in place of testing "+text)
			} else if message.MatchString(text) {
				faults = append(faults, positions.Position(node.Pos()).String()+": give the error a type or a code in place of reading "+text)
			}
		}
		return true
	})
	return faults
}

// testedBy returns what a node compares with some text.
func testedBy(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.BinaryExpr:
		if text, isLiteral := node.Y.(*ast.BasicLit); isLiteral && text.Kind == token.STRING && text.Value != `""` && node.Op != token.ADD {
			return []ast.Expr{node.X}
		}
	case *ast.SwitchStmt:
		if node.Tag != nil && !strings.HasSuffix(types.ExprString(node.Tag), ".Reason") {
			return []ast.Expr{node.Tag}
		}
	case *ast.CallExpr:
		isAboutCollection := len(node.Args) == 2 && strings.HasSuffix(types.ExprString(node.Args[1]), `."`)
		if !isAboutCollection && searches.MatchString(types.ExprString(node.Fun)) {
			return node.Args
		}
	}
	return nil
}
