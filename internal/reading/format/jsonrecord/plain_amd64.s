//go:build !purego

#include "textflag.h"

#define BROADCAST(byte, x, y) \
	MOVL         $byte, AX; \
	VMOVD        AX, x;     \
	VPBROADCASTB x, y

// KEEP appends those of the low eight bytes of x that have no bit in the low byte of DX, and moves on to the next byte of DX.
#define KEEP(x) \
	MOVBLZX DX, CX;          \
	VMOVQ   (R11)(CX*8), X2; \
	VPSHUFB X2, x, X2;       \
	VMOVQ   X2, (DI);        \
	POPCNTL CX, CX;          \
	ADDQ    $8, DI;          \
	SUBQ    CX, DI;          \
	SHRL    $8, DX

// func decodePlainAVX2(text, source []byte, written, read, limit int) (nowWritten, nowRead int)
//
// The AVX2 version of decodePlainGeneric. Each step takes 32 bytes, whatever they hold, so that it need not wait for the step before.
// It puts the meaning of each escape in the place of its backslash, and leaves out its letter.
TEXT ·decodePlainAVX2(SB), NOSPLIT, $0-88
	MOVQ           text_base+0(FP), DI
	ADDQ           written+48(FP), DI
	MOVQ           source_base+24(FP), SI
	MOVQ           read+56(FP), R9
	MOVQ           limit+64(FP), R10
	LEAQ           ·keptBytes(SB), R11
	XORL           R8, R8                   // 1 if the step starts with the letter of an escape
	VBROADCASTI128 ·escapeLetters(SB), Y9
	VBROADCASTI128 ·escapeMeanings(SB), Y10
	BROADCAST(0x0f, X11, Y11)
	BROADCAST(0x1f, X12, Y12)               // the last control character
	BROADCAST(0x22, X13, Y13)               // the quote
	BROADCAST(0x5c, X14, Y14)               // the backslash

next:
	CMPQ    R9, R10
	JGE     atLimit
	VMOVDQU (SI)(R9*1), Y0
	VMOVDQU 1(SI)(R9*1), Y1 // the byte after each

	VPCMPEQB  Y0, Y13, Y2
	VPMINUB   Y0, Y12, Y3
	VPCMPEQB  Y0, Y3, Y3
	VPOR      Y2, Y3, Y2
	VPMOVMSKB Y2, R12     // quotes and control characters
	VPCMPEQB  Y0, Y14, Y4
	VPMOVMSKB Y4, AX      // backslashes

	VPSRLW    $1, Y1, Y2
	VPSRLW    $3, Y1, Y3
	VPADDB    Y2, Y3, Y2
	VPAND     Y11, Y2, Y2
	VPSHUFB   Y2, Y9, Y3
	VPCMPEQB  Y1, Y3, Y3
	VPMOVMSKB Y3, R13         // bytes that a known letter follows
	VPSHUFB   Y2, Y10, Y2
	VPBLENDVB Y4, Y2, Y0, Y0

	// In a run of backslashes, every other one starts an escape. Adding its first bit clears a run that starts at an even place.
	ANDNL AX, R8, AX
	LEAL  (AX)(AX*1), BX
	ANDNL AX, BX, BX
	ANDL  $0x55555555, BX
	ADDL  AX, BX
	XORL  $0x55555555, BX
	ANDL  BX, AX          // the starts of escapes
	LEAL  (R8)(AX*2), BX  // their letters
	ANDNL R12, BX, R12
	ANDNL AX, R13, R13
	SHRL  $31, AX
	MOVL  AX, R8

	MOVQ         DI, AX
	MOVL         BX, DX
	VEXTRACTI128 $1, Y0, X1
	KEEP(X0)
	VPSRLDQ      $8, X0, X0
	KEEP(X0)
	KEEP(X1)
	VPSRLDQ      $8, X1, X1
	KEEP(X1)
	ORL          R13, R12
	JNZ          stop
	ADDQ         $32, R9
	JMP          next

stop:
	// Only the bytes before the first bit of R12 count.
	TZCNTL  R12, R8
	BLSMSKL R12, R12
	ANDL    R12, BX
	POPCNTL BX, BX
	LEAQ    (AX)(R8*1), DI
	SUBQ    BX, DI

atLimit:
	ADDQ R8, R9
	SUBQ text_base+0(FP), DI
	MOVQ DI, nowWritten+72(FP)
	MOVQ R9, nowRead+80(FP)
	VZEROUPPER
	RET
