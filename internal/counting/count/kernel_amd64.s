//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// HOME turns a hash into the offset of its short slot, in units of 8 bytes.
#define HOME(slots, hash) \
	IMULQ slots, hash; \
	SHRQ  $32, hash;   \
	LEAQ  (hash)(hash*2), hash

// func fillAVX2(into *group, text []byte, positions []words.Position) (ok bool)
//
// The AVX2 version of fillGeneric. It returns false at a position that is outside the text.
TEXT ·fillAVX2(SB), NOSPLIT, $0-57
	MOVQ into+0(FP), AX
	LEAQ group_short(AX), DI     // the next short word
	LEAQ group_long(AX), R8      // the next long word
	MOVQ text_base+8(FP), SI
	MOVQ text_len+16(FP), R10
	SUBQ $16, R10                // the last offset at which a word may end
	MOVQ positions_base+32(FP), R9
	LEAQ ·keyShapes(SB), R11
	MOVQ ·seed+0(SB), R12
	MOVQ ·seed+8(SB), R13
	MOVL $(const_maxShort+1), R14
	XORL CX, CX
	JMP  more

word:
	MOVL    (R9)(CX*8), AX
	MOVL    4(R9)(CX*8), BX
	CMPQ    BX, R10
	JA      outside
	SUBL    AX, BX
	JB      outside
	CMPL    BX, R14
	CMOVLCC R14, BX
	SHLL    $5, BX            // keyShape__size

	MOVQ (SI)(AX*1), DX
	MOVQ 8(SI)(AX*1), AX
	ANDQ keyShape_lowMask(R11)(BX*1), DX
	ANDQ keyShape_highMask(R11)(BX*1), AX
	ORQ  keyShape_tag(R11)(BX*1), AX
	MOVQ DX, shortWord_low(DI)
	MOVQ AX, shortWord_high(DI)
	MOVL CX, shortWord_pos(DI)
	MOVL CX, (R8)

	// hashShort
	XORQ  R12, DX
	XORQ  R13, AX
	MULXQ AX, AX, DX
	XORQ  AX, DX
	IMULQ ·seed+16(SB), DX
	SHRQ  $32, DX
	MOVL  DX, shortWord_hash(DI)

	// Keep the word in one list or the other.
	SHRL $9, BX                        // 1 if it has the shape of long words
	LEAQ (R8)(BX*4), R8
	DECQ BX
	ANDL $shortWord__size, BX
	ADDQ BX, DI
	INCQ CX

more:
	CMPQ CX, positions_len+40(FP)
	JB   word

	MOVQ into+0(FP), AX
	LEAQ group_long(AX), BX
	SUBQ BX, R8
	SHRQ $2, R8
	SUBQ R8, CX
	MOVQ CX, group_shorts(AX)
	MOVQ R8, group_longs(AX)
	MOVB $1, ok+56(FP)
	RET

outside:
	MOVB $0, ok+56(FP)
	RET

// func fetchHomes(slots []shortSlot, some []shortWord)
//
// A loop that does nothing else has more prefetches under way at once than fillAVX2 could.
TEXT ·fetchHomes(SB), NOSPLIT, $0-48
	MOVQ  slots_base+0(FP), DI
	MOVQ  slots_len+8(FP), R8
	MOVQ  some_base+24(FP), SI
	MOVQ  some_len+32(FP), CX
	TESTQ CX, CX
	JZ    done

word:
	// A slot may lie across two cache lines.
	MOVL       shortWord_hash(SI), AX
	HOME(R8, AX)
	PREFETCHT0 (DI)(AX*8)
	PREFETCHT0 (shortSlot__size-1)(DI)(AX*8)
	ADDQ       $shortWord__size, SI
	DECQ       CX
	JNZ        word

done:
	RET

// func countAtHomeAVX2(slots []shortSlot, some []shortWord) (counted uint64)
//
// The AVX2 version of countAtHomeGeneric, for at least one word. It returns a
// bit for each word that it did count, with the last word in the lowest bit.
TEXT ·countAtHomeAVX2(SB), NOSPLIT, $0-56
	MOVQ slots_base+0(FP), DI
	MOVQ slots_len+8(FP), R8
	MOVQ some_base+24(FP), SI
	MOVQ some_len+32(FP), CX
	XORL BX, BX

word:
	VMOVDQU shortWord_low(SI), X0
	MOVL    shortWord_hash(SI), AX
	HOME(R8, AX)
	XORL    DX, DX
	VPXOR   shortSlot_key(DI)(AX*8), X0, X1
	VPTEST  X1, X1
	SETEQ   DL
	ADDQ    DX, shortSlot_count(DI)(AX*8)
	LEAQ    (DX)(BX*2), BX
	ADDQ    $shortWord__size, SI
	DECQ    CX
	JNZ     word

	MOVQ BX, counted+48(FP)
	RET

// func addAVX2(slots []shortSlot, group []shortWord) (added int)
//
// The AVX2 version of addGeneric, for words that count once each.
TEXT ·addAVX2(SB), NOSPLIT, $0-56
	MOVQ  slots_base+0(FP), DI
	MOVQ  slots_len+8(FP), R8
	LEAQ  (R8)(R8*2), R9        // the offset past the last slot
	MOVQ  group_base+24(FP), SI
	MOVQ  group_len+32(FP), CX
	XORL  BX, BX
	TESTQ CX, CX
	JZ    done

word:
	VMOVDQU shortWord_low(SI), X0
	MOVL    shortWord_hash(SI), AX
	HOME(R8, AX)
	MOVQ    AX, R10

probe:
	VPXOR  shortSlot_key(DI)(AX*8), X0, X1
	VPTEST X1, X1
	JNZ    differs

	MOVQ shortSlot_count(DI)(AX*8), DX
	INCQ DX
	MOVQ DX, shortSlot_count(DI)(AX*8)
	MOVQ DX, R11
	SHRQ $1, R11
	CMPQ R11, shortSlot_count(DI)(R10*8)
	JA   swap

next:
	ADDQ $shortWord__size, SI
	DECQ CX
	JNZ  word

done:
	MOVQ BX, added+48(FP)
	RET

differs:
	CMPB (shortSlot_key+const_maxShort)(DI)(AX*8), $0
	JEQ  free
	ADDQ $(shortSlot__size/8), AX
	CMPQ AX, R9
	JB   probe
	XORL AX, AX
	JMP  probe

free:
	VMOVDQU X0, shortSlot_key(DI)(AX*8)
	MOVQ    $1, shortSlot_count(DI)(AX*8)
	INCQ    BX
	JMP     next

swap:
	MOVQ    shortSlot_count(DI)(R10*8), R11
	VMOVDQU shortSlot_key(DI)(R10*8), X1
	MOVQ    R11, shortSlot_count(DI)(AX*8)
	VMOVDQU X1, shortSlot_key(DI)(AX*8)
	MOVQ    DX, shortSlot_count(DI)(R10*8)
	VMOVDQU X0, shortSlot_key(DI)(R10*8)
	JMP     next

// func prefetch(memory []byte, offsets []uint32, reach int)
TEXT ·prefetch(SB), NOSPLIT, $0-56
	MOVQ  memory_base+0(FP), DI
	MOVQ  offsets_base+24(FP), SI
	MOVQ  offsets_len+32(FP), CX
	MOVQ  reach+48(FP), DX
	ADDQ  DI, DX
	TESTQ CX, CX
	JZ    done

next:
	MOVL       (SI), AX
	PREFETCHT0 (DI)(AX*1)
	PREFETCHT0 (DX)(AX*1)
	ADDQ       $4, SI
	DECQ       CX
	JNZ        next

done:
	RET

// COUNT_LOWER adds one to each of four ranks whose key is above the one in Y8.
#define COUNT_LOWER(keys, ranks) \
	VPCMPGTQ Y8, keys, Y9; \
	VPSUBQ   Y9, ranks, ranks

// func rankAVX2(ranks, keys *[fewEntries]uint64, n int)
//
// It finds for each of n keys how many are lower, sixteen at a time.
TEXT ·rankAVX2(SB), NOSPLIT, $0-24
	MOVQ ranks+0(FP), DI
	MOVQ keys+8(FP), DX
	MOVQ n+16(FP), BX

sixteen:
	VMOVDQU (DX), Y0
	VMOVDQU 32(DX), Y1
	VMOVDQU 64(DX), Y2
	VMOVDQU 96(DX), Y3
	VPXOR   Y4, Y4, Y4
	VPXOR   Y5, Y5, Y5
	VPXOR   Y6, Y6, Y6
	VPXOR   Y7, Y7, Y7
	MOVQ    keys+8(FP), SI
	MOVQ    n+16(FP), CX

compare:
	VPBROADCASTQ (SI), Y8
	COUNT_LOWER(Y0, Y4)
	COUNT_LOWER(Y1, Y5)
	COUNT_LOWER(Y2, Y6)
	COUNT_LOWER(Y3, Y7)
	ADDQ         $8, SI
	DECQ         CX
	JNZ          compare

	VMOVDQU Y4, (DI)
	VMOVDQU Y5, 32(DI)
	VMOVDQU Y6, 64(DI)
	VMOVDQU Y7, 96(DI)
	ADDQ    $128, DI
	ADDQ    $128, DX
	SUBQ    $16, BX
	JG      sixteen
	VZEROUPPER
	RET
