//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func fetchHomes(slots []shortSlot, some []shortWord)
TEXT ·fetchHomes(SB), NOSPLIT, $0-48
	MOVD slots_base+0(FP), R0
	MOVD slots_len+8(FP), R1
	MOVD some_base+24(FP), R2
	MOVD some_len+32(FP), R3
	MOVD $shortSlot__size, R4
	CBZ  R3, done

word:
	// A slot may lie across two cache lines.
	MOVWU shortWord_hash(R2), R5
	MUL   R1, R5
	LSR   $32, R5
	MADD  R4, R0, R5, R5
	PRFM  (R5), PLDL1KEEP
	PRFM  (shortSlot__size-8)(R5), PLDL1KEEP
	ADD   $shortWord__size, R2
	SUB   $1, R3
	CBNZ  R3, word

done:
	RET

// func prefetch(memory []byte, offsets []uint32, reach int)
TEXT ·prefetch(SB), NOSPLIT, $0-56
	MOVD memory_base+0(FP), R0
	MOVD offsets_base+24(FP), R1
	MOVD offsets_len+32(FP), R2
	MOVD reach+48(FP), R3
	CBZ  R2, done

next:
	MOVWU.P 4(R1), R4
	ADD     R0, R4
	PRFM    (R4), PLDL1KEEP
	ADD     R3, R4
	PRFM    (R4), PLDL1KEEP
	SUB     $1, R2
	CBNZ    R2, next

done:
	RET
