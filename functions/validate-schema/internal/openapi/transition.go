package openapi

import (
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiserver/pkg/cel/common"
)

// This file finds, for each part of an object, the part of its earlier version that a rule gets as oldSelf.

func (v value) oldField(name string) any {
	fields, _ := v.old.(map[string]any)
	return fields[name]
}

// oldItems returns what finds the earlier self of a list's entry. Only the keys of a list of type map tell that.
func (v value) oldItems(s *Schema) func(item any) any {
	items, _ := v.old.([]any)
	if len(items) == 0 {
		return func(any) any { return nil }
	}
	return common.MakeMapList(&model.Structural{Structural: &s.structural}, items).Get
}
