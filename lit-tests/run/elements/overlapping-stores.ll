; A kernel that stores twice to one byte of its result. Vectorised as it stands, the stores would change places.
; RUN: split-file %s %t
; RUN: %metadata %t/kernel.ll patch=35 | %opt -passes=kerf-expand -o %t/kernel.bc
; RUN: clang -w -O2 %t/kernel.bc %t/main.c -o %t/main && %t/main

;--- kernel.ll
define void @patch(ptr sret({ i32, i32 }) %result, i32 %v) {
  store i32 %v, ptr %result
  %odd = trunc i32 %v to i1
  br i1 %odd, label %overwrite, label %done
overwrite:
  store i8 77, ptr %result
  br label %done
done:
  %second = getelementptr i8, ptr %result, i32 4
  store i32 %v, ptr %second
  ret void
}

;--- main.c
void loop(void **info, unsigned x1, unsigned x2, unsigned step) __asm__("patch.expand");

int main(void) {
  static int in[256], out[256][2];
  for (int i = 0; i < 256; ++i)
    in[i] = i;
  void *info[64] = {in, [13] = out};
  loop(info, 0, 256, 8);
  for (int i = 0; i < 256; ++i)
    if (out[i][0] != (i & 1 ? 77 : i) || out[i][1] != i)
      return 1;
}
