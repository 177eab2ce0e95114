"""MergeTargetID, the module flag behaviour that D80750 proposed."""

EXTENDS = ("flags",)
