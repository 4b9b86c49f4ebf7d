//go:build !purego

#include "textflag.h"

#define BROADCAST(byte, x, y) \
	MOVL         $byte, AX; \
	VMOVD        AX, x;     \
	VPBROADCASTB x, y

// func decodePlainAVX2(text, source []byte, written, read, limit int) (nowWritten, nowRead int)
//
// The AVX2 version of decodePlainGeneric. It copies 32 bytes, and keeps those before the first special one.
TEXT ·decodePlainAVX2(SB), NOSPLIT, $0-88
	MOVQ text_base+0(FP), DI
	MOVQ source_base+24(FP), SI
	MOVQ written+48(FP), R8
	MOVQ read+56(FP), R9
	MOVQ limit+64(FP), R10
	LEAQ ·escaped(SB), R11
	BROADCAST(0x22, X13, Y13) // the quote
	BROADCAST(0x5c, X14, Y14) // the backslash
	BROADCAST(0x1f, X12, Y12) // the last control character

next:
	CMPQ      R9, R10
	JGE       done
	VMOVDQU   (SI)(R9*1), Y0
	VMOVDQU   Y0, (DI)(R8*1)
	VPCMPEQB  Y0, Y13, Y1
	VPCMPEQB  Y0, Y14, Y2
	VPMINUB   Y0, Y12, Y3
	VPCMPEQB  Y0, Y3, Y3
	VPOR      Y1, Y2, Y1
	VPOR      Y1, Y3, Y1
	VPMOVMSKB Y1, AX
	TZCNTL    AX, AX
	ADDQ      AX, R8
	ADDQ      AX, R9

	// No branch depends on whether there was an escape, which cannot be predicted.
	SHRL    $5, AX                // 1 if there was no special byte
	MOVBLZX (SI)(R9*1), BX
	MOVBLZX 1(SI)(R9*1), CX
	MOVBLZX (R11)(CX*1), CX
	CMPL    BX, $0x5c
	CMOVLNE AX, CX
	MOVL    CX, DX
	ORL     AX, DX
	JZ      done
	MOVB    CX, (DI)(R8*1)
	XORL    $1, AX
	ADDQ    AX, R8
	LEAQ    (R9)(AX*2), R9
	JMP     next

done:
	MOVQ R8, nowWritten+72(FP)
	MOVQ R9, nowRead+80(FP)
	VZEROUPPER
	RET
