"""From dated visits to beliefs about what effort would find. docs/pooled.md has the maths.

A fit is a pure function of its inputs. Each constant stands in the module that uses it.
"""
