#!/usr/bin/env bash
# Builds the program on Debian for the release's Windows target, and leaves it in FOLDER/bin, ready for Wine.
# Microsoft's compiler and libraries are not to be had here, so MinGW's stand in for them.
# Usage: build-for-windows.sh FOLDER [OPTION OF CARGO]...
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$1
shift
triple=x86_64-pc-windows-msvc
mingw=x86_64-w64-mingw32
sysroot=$folder/rust-$(rustc --version | cut -d' ' -f2)
lld=$(rustc --print target-libdir)/../bin/rust-lld

[ -d "$sysroot" ] || micromamba create -q -y --no-deps -p "$sysroot" -c conda-forge "rust-std-$triple=${sysroot##*-}"
mkdir -p "$folder/lib" "$folder/bin"
of_mingw() { realpath "$("$mingw-gcc" -print-file-name="$1")"; }

# Rust and the crates ask for the system's libraries by Microsoft's names.
for name in advapi32 bcrypt dbghelp kernel32 ntdll ole32 psapi shell32 user32 userenv ws2_32; do
    ln -sf "$(of_mingw "lib$name.a")" "$folder/lib/$name.lib"
done
ln -sf "$(of_mingw libmingwex.a)" "$folder/lib/legacy_stdio_definitions.lib"
printf '#!/bin/sh\nexec "%s" -flavor link /lib "$@"\n' "$lld" >"$folder/lib.exe"
chmod +x "$folder/lib.exe"

linking=(-lldmingw /nodefaultlib /entry:mainCRTStartup /subsystem:console "/libpath:$folder/lib")
for part in crt2.o libmingw32.a libgcc.a libgcc_eh.a libmingwex.a libmsvcrt.a libucrt.a; do
    linking+=("$(of_mingw "$part")")
done
linking+=(/alternatename:__image_base__=__ImageBase /alternatename:__chkstk=___chkstk_ms)
# These are referred to, and never used.
for name in _fltused '??_7type_info@@6B@' WinMain; do linking+=("/alternatename:$name=__ImageBase"); done

export CC_x86_64_pc_windows_msvc=$mingw-gcc AR_x86_64_pc_windows_msvc=$folder/lib.exe
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER=$lld
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS="--sysroot=$sysroot ${linking[*]/#/-Clink-arg=}"
export CARGO_TARGET_DIR=$folder/target CARGO_PROFILE_DEV_DEBUG=false
program=$(cargo rustc --locked --target "$triple" --bin git-scars --message-format json-render-diagnostics "$@" |
    sed -n 's/.*"executable":"\([^"]*\)".*/\1/p')
cp "$program" "$folder/bin"

# Rust takes random bytes from a library that Wine 8 lacks. This one passes the call on to its forerunner.
"$lld" -flavor link /dll /noentry /machine:x64 /export:ProcessPrng=advapi32.SystemFunction036 \
    "/implib:$folder/lib/unused.lib" "/out:$folder/bin/bcryptprimitives.dll" "$folder/lib/advapi32.lib"
