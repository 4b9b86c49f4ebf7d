//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// ALPHANUMERIC marks the bytes of a vector that are letters, and those that are digits.
#define ALPHANUMERIC(text, letters, digits) \
	VPOR     Y15, text, letters;                           \
	VPADDB   labelVectors_fromLetters(AX), letters, letters; \
	VPCMPGTB letters, Y14, letters;                        \
	VPADDB   labelVectors_fromDigits(AX), text, digits;    \
	VPCMPGTB digits, Y13, digits

// func findLabelsAVX2(labels, text []byte, vectors *labelVectors)
//
// It does what labelOf does, for 32 bytes at a time, from the second byte on.
TEXT ·findLabelsAVX2(SB), NOSPLIT, $0-56
	MOVQ    labels_base+0(FP), DI
	MOVQ    text_base+24(FP), SI
	MOVQ    text_len+32(FP), CX
	MOVQ    vectors+48(FP), AX
	VMOVDQU labelVectors_outside(AX), Y15
	VMOVDQU labelVectors_lettersEnd(AX), Y14
	VMOVDQU labelVectors_digitsEnd(AX), Y13
	VMOVDQU labelVectors_blanks(AX), Y12
	MOVL    $1, BX

next32:
	VMOVDQU -1(SI)(BX*1), Y0
	VMOVDQU (SI)(BX*1), Y1
	VMOVDQU 1(SI)(BX*1), Y2
	ALPHANUMERIC(Y0, Y3, Y4)
	ALPHANUMERIC(Y2, Y5, Y6)
	ALPHANUMERIC(Y1, Y7, Y8)
	VPOR    Y7, Y8, Y7       // inside
	VPOR    Y0, Y2, Y0
	VPOR    Y0, Y1, Y0       // undecided, by its high bit

	// An underscore is inside between letters or digits, and else undecided.
	VPOR     Y3, Y4, Y8
	VPOR     Y5, Y6, Y9
	VPAND    Y8, Y9, Y8
	VPCMPEQB labelVectors_underscore(AX), Y1, Y9
	VPOR     Y9, Y7, Y7
	VPANDN   Y9, Y8, Y9
	VPOR     Y9, Y0, Y0

	// Some marks join two letters, and some two digits.
	VPAND    Y3, Y5, Y3
	VPAND    Y4, Y6, Y4
	VPCMPEQB labelVectors_stop(AX), Y1, Y5
	VPCMPEQB labelVectors_apostrophe(AX), Y1, Y6
	VPOR     Y5, Y6, Y5
	VPCMPEQB labelVectors_colon(AX), Y1, Y6
	VPOR     Y5, Y6, Y6
	VPAND    Y3, Y6, Y3
	VPCMPEQB labelVectors_comma(AX), Y1, Y6
	VPOR     Y5, Y6, Y5
	VPCMPEQB labelVectors_semicolon(AX), Y1, Y6
	VPOR     Y5, Y6, Y5
	VPAND    Y4, Y5, Y4
	VPOR     Y3, Y4, Y3
	VPOR     Y3, Y7, Y7

	// A blank is outside, whatever its neighbours are.
	VPSHUFB  Y1, Y12, Y2
	VPCMPEQB Y1, Y2, Y2
	VPANDN   Y0, Y2, Y0

	VPBLENDVB Y7, labelVectors_inside(AX), Y15, Y1
	VPBLENDVB Y0, labelVectors_undecided(AX), Y1, Y1
	VMOVDQU   Y1, (DI)(BX*1)
	ADDQ      $32, BX
	CMPQ      BX, CX
	JB        next32
	VZEROUPPER
	RET
