# shellcheck shell=bash
# lit, FileCheck, the sanitizers' runtimes, the tools of a user's project, and the linters.

apt_install cmake gdb git make pkgconf shellcheck
apt_install_llvm llvm-@-tools lld-@ libclang-rt-@-dev
pip_install lit==18.1.8 ruff==0.14.0 mypy==1.18.2 clang-format==21.1.2 jsonschema==4.25.1 types-jsonschema
