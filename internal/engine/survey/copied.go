package survey

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// isOnlyCopied reports whether the value of an expression goes nowhere but into copies that take
// it as a type that fits, and whether a value of type t could go the same way.
func (x *Program) isOnlyCopied(c cursor, t types.Type, depth int, fits func(types.Type) bool) bool {
	if depth == 2*maxDepth || isInTransfer(c) {
		return false
	}
	c = whole(c)
	if kind, i := c.ParentEdge(); kind == edge.CallExpr_Args {
		switch _, fn := x.asCall(c.Parent().Node()); x.callee(c.Parent().Node()) {
		case "io.Copy", "io.CopyN", "io.CopyBuffer", "io.LimitReader", "net/http.ServeContent",
			"bufio.NewReader", "bufio.NewReaderSize", "bufio.NewWriter", "bufio.NewWriterSize",
			"(*os.File).ReadFrom", "(*os.File).WriteTo", "(*net.TCPConn).ReadFrom", "(*net.TCPConn).WriteTo":
			return fits(fn.Signature().Params().At(i).Type())
		}
	}
	if decl, ok := funcOf(c).Node().(*ast.FuncDecl); ok && kindOf(c) == edge.ReturnStmt_Results {
		fn := x.info.Defs[decl.Name].(*types.Func)
		results := fn.Signature().Results()
		return decl.Recv == nil && !fn.Exported() && results.Len() == 1 && results.At(0).Name() == "" && types.AssignableTo(t, results.At(0).Type()) &&
			!x.pkgOf(fn).outsiders().mention(fn.Name()) && !slices.ContainsFunc(x.uses[fn], func(use cursor) bool {
			return kindOf(use) != edge.CallExpr_Fun || !x.isOnlyCopied(use.Parent(), results.At(0).Type(), depth+1, fits)
		})
	}
	v, ok := x.storedIn(c).(*types.Var)
	if _, declared := x.defs[v]; !ok || !declared || v.Kind() != types.LocalVar && v.Kind() != types.ParamVar {
		return false
	}
	// A variable that takes its type from the expression will take the inner stream's.
	_, inferred := x.definedBy(c)
	if inferred = inferred && !hasExplicitType(c); !inferred {
		if !types.AssignableTo(t, v.Type()) {
			return false
		}
		t = v.Type()
	}
	return !slices.ContainsFunc(x.uses[v], func(use cursor) bool {
		if isWritten(whole(use)) {
			return inferred
		}
		return !spanOf(c.Node()).Holds(use.Node().Pos()) && !x.isOnlyCopied(use, t, depth+1, fits)
	})
}

// isInTransfer reports whether c is in a WriteTo or ReadFrom, which a copy made there may call again.
func isInTransfer(c cursor) bool {
	decl, ok := topOf(c).Node().(*ast.FuncDecl)
	return ok && (decl.Name.Name == "WriteTo" || decl.Name.Name == "ReadFrom")
}

func hasExplicitType(value cursor) bool {
	spec, ok := value.Parent().Node().(*ast.ValueSpec)
	return ok && spec.Type != nil
}

// definedBy returns the local variable that is declared with the expression c as its value.
func (x *Program) definedBy(c cursor) (*types.Var, bool) {
	id, ok := assignedTo(c).(*ast.Ident)
	if !ok || x.info.Defs[id] == nil {
		return nil, false
	}
	return x.localVar(id), x.localVar(id) != nil
}

// soleStatement returns the statement of a block that declares only a variable with the value c.
func (x *Program) soleStatement(c cursor) (cursor, bool) {
	stmt := c.Parent()
	switch n := stmt.Node().(type) {
	case *ast.AssignStmt:
		return stmt, len(n.Lhs) == 1 && isInList(stmt)
	case *ast.ValueSpec:
		decl := stmt.Parent()
		return decl.Parent(), len(n.Names) == 1 && !decl.Node().(*ast.GenDecl).Lparen.IsValid() && isInList(decl.Parent())
	}
	return stmt, false
}

func isInList(stmt cursor) bool {
	return slices.Contains([]edge.Kind{edge.BlockStmt_List, edge.CaseClause_Body, edge.CommClause_Body}, kindOf(stmt))
}

// storedIn returns the variable, parameter or field that gets the value of an expression, or nil.
func (x *Program) storedIn(c cursor) types.Object {
	switch kind, i := c.ParentEdge(); kind {
	case edge.KeyValueExpr_Value:
		return x.object(c.Parent().Node().(*ast.KeyValueExpr).Key)
	case edge.CompositeLit_Elts:
		t := x.info.TypeOf(c.Parent().Node().(ast.Expr))
		_, keyed := c.Node().(*ast.KeyValueExpr)
		if fields, ok := t.Underlying().(*types.Struct); ok && !keyed {
			return fields.Field(i).Origin()
		}
	case edge.CallExpr_Args:
		if param := x.parameterFor(c); param != nil {
			return param
		}
	case edge.AssignStmt_Rhs, edge.ValueSpec_Values:
		return x.object(assignedTo(c))
	}
	return nil
}

// takenAs returns the type of the parameter, result, variable or field that gets the value of an expression, or nil.
func (x *Program) takenAs(c cursor) types.Type {
	switch kind, i := c.ParentEdge(); {
	case kind == edge.CallExpr_Args:
		return x.parameterType(c.Parent(), i)
	case kind == edge.ReturnStmt_Results:
		return x.signatureOf(funcOf(c)).Results().At(i).Type()
	case x.storedIn(c) != nil:
		return x.storedIn(c).Type()
	}
	return nil
}
