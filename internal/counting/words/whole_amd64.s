//go:build !purego

#include "textflag.h"

// func replaceLineFeedsAVX2(text []byte) (done int)
//
// The AVX2 version of replaceLineFeedsGeneric, which takes 32 bytes at a time.
TEXT ·replaceLineFeedsAVX2(SB), NOSPLIT, $0-32
	MOVQ         text_base+0(FP), SI
	MOVQ         text_len+8(FP), CX
	ANDQ         $-32, CX
	XORL         BX, BX
	MOVL         $0x0a, AX
	VMOVD        AX, X2
	VPBROADCASTB X2, Y2
	MOVL         $0x20, AX
	VMOVD        AX, X3
	VPBROADCASTB X3, Y3

next:
	CMPQ      BX, CX
	JGE       done
	VMOVDQU   (SI)(BX*1), Y0
	VPCMPEQB  Y0, Y2, Y1
	VPBLENDVB Y1, Y3, Y0, Y0
	VMOVDQU   Y0, (SI)(BX*1)
	ADDQ      $32, BX
	JMP       next

done:
	MOVQ BX, done+24(FP)
	VZEROUPPER
	RET
