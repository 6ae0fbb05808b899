; Mixes one block of every playing voice. kernel.py compiles this for the host.

%Voice = type {
  ptr,          ;  0 filter: for each 64th of a frame, its taps, and then their change to the next 64th
  i64,          ;  1 taps: a multiple of 32
  i64,          ;  2 step: source frames to an output frame, with 32 bits of fraction
  ptr,          ;  3 data: interleaved samples
  i64,          ;  4 length: of the data, in frames
  i64,          ;  5 looping
  i64,          ;  6 channels
  i64,          ;  7 width: bytes in a sample
  i64,          ;  8 floating
  ptr,          ;  9 shares: each channel's left and right gain, scaled for its samples' range
  ptr,          ; 10 kept: 272 floats for each channel, of which 128 lie before the position
  <2 x float>,  ; 11 gain
  <2 x float>,  ; 12 last_gain: at the end of the previous block
  i64,          ; 13 next: the frame of the data to fetch next
  i64,          ; 14 ahead: frames kept from the position on
  i64,          ; 15 whole: the position of the next output, silence included
  i64,          ; 16 fraction: likewise
  i64,          ; 17 fetched: frames of data so far
  i64,          ; 18 padding: frames of silence since the data ran out
  i64,          ; 19 skipped: silence from earlier times that it did
  i64,          ; 20 mixed_step: of the last block
  double        ; 21 mixed_until: the time at which that block ends
}

declare float @llvm.vector.reduce.fadd.v4f32(float, <4 x float>)
declare float @llvm.fabs.f32(float)
declare i64 @llvm.smin.i64(i64, i64)
declare i64 @llvm.smax.i64(i64, i64)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; Turns the next `count` samples of one channel into floats, going round at the end of the data.
define internal void @decode(ptr %voice, i64 %channel, i64 %count, ptr %floats) {
entry:
  %fields = load %Voice, ptr %voice
  %data = extractvalue %Voice %fields, 3
  %length = extractvalue %Voice %fields, 4
  %channels = extractvalue %Voice %fields, 6
  %width = extractvalue %Voice %fields, 7
  %floating = extractvalue %Voice %fields, 8
  %next = extractvalue %Voice %fields, 13
  %stride = mul i64 %channels, %width
  %offset = mul i64 %channel, %width
  %first = getelementptr i8, ptr %data, i64 %offset
  %size = mul i64 %length, %stride
  %start = mul i64 %next, %stride
  %is_short = icmp eq i64 %width, 2
  %is_float = icmp ne i64 %floating, 0
  %any = icmp sgt i64 %count, 0
  br i1 %any, label %load, label %done
load:
  %index = phi i64 [0, %entry], [%next_index, %store]
  %reached = phi i64 [%start, %entry], [%beyond, %store]
  %at_end = icmp eq i64 %reached, %size
  %at = select i1 %at_end, i64 0, i64 %reached
  %from = getelementptr i8, ptr %first, i64 %at
  br i1 %is_short, label %short, label %rarer
short:
  %short_sample = load i16, ptr %from, align 1
  %short_value = sitofp i16 %short_sample to float
  br label %store
rarer:
  switch i64 %width, label %word [i64 1, label %byte  i64 3, label %triple]
byte:
  %unsigned = load i8, ptr %from
  %signed = xor i8 %unsigned, 128
  %byte_value = sitofp i8 %signed to float
  br label %store
triple:
  %triple_sample = load i24, ptr %from, align 1
  %triple_value = sitofp i24 %triple_sample to float
  br label %store
word:
  ; A NaN or a wild float would spoil every other sound in the mix, and a denormal is slow.
  %word_sample = load i32, ptr %from, align 1
  %integer = sitofp i32 %word_sample to float
  %raw = bitcast i32 %word_sample to float
  %magnitude = call float @llvm.fabs.f32(float %raw)
  %not_wild = fcmp olt float %magnitude, 65536.0
  %not_tiny = fcmp ogt float %magnitude, 0x3E00000000000000  ; 2 ** -31
  %usable = and i1 %not_wild, %not_tiny
  %tamed = select i1 %usable, float %raw, float 0.0
  %word_value = select i1 %is_float, float %tamed, float %integer
  br label %store
store:
  %value = phi float [%short_value, %short], [%byte_value, %byte], [%triple_value, %triple], [%word_value, %word]
  %to = getelementptr float, ptr %floats, i64 %index
  store float %value, ptr %to
  %beyond = add i64 %at, %stride
  %next_index = add i64 %index, 1
  %more = icmp slt i64 %next_index, %count
  br i1 %more, label %load, label %done
done:
  ret void
}

; Adds one channel to the sums, through a filter that is interpolated for each position.
; A frame of the sums is four lanes for the left and four for the right, which `finish` adds up once for all voices.
define internal void @resample(ptr %voice, i64 %channel, ptr %floats, ptr %sums, i64 %frames) {
entry:
  %fields = load %Voice, ptr %voice
  %filter = extractvalue %Voice %fields, 0
  %taps = extractvalue %Voice %fields, 1
  %step = extractvalue %Voice %fields, 2
  %shares = extractvalue %Voice %fields, 9
  %new_gain = extractvalue %Voice %fields, 11
  %old_gain = extractvalue %Voice %fields, 12
  %start = extractvalue %Voice %fields, 16
  %share_at = getelementptr <2 x float>, ptr %shares, i64 %channel
  %share = load <2 x float>, ptr %share_at, align 4
  %first_pair = fmul <2 x float> %old_gain, %share
  %last_pair = fmul <2 x float> %new_gain, %share
  %change = fsub <2 x float> %last_pair, %first_pair
  %length = sitofp i64 %frames to float
  %length_1 = insertelement <2 x float> poison, float %length, i32 0
  %length_2 = shufflevector <2 x float> %length_1, <2 x float> poison, <2 x i32> zeroinitializer
  %slope_pair = fdiv <2 x float> %change, %length_2
  %first_gain = shufflevector <2 x float> %first_pair, <2 x float> poison,
    <8 x i32> <i32 0, i32 0, i32 0, i32 0, i32 1, i32 1, i32 1, i32 1>
  %slope = shufflevector <2 x float> %slope_pair, <2 x float> poison,
    <8 x i32> <i32 0, i32 0, i32 0, i32 0, i32 1, i32 1, i32 1, i32 1>
  %half = lshr i64 %taps, 1
  %unused = sub i64 129, %half
  %first_window = getelementptr float, ptr %floats, i64 %unused
  %row_size = shl i64 %taps, 3
  %end = getelementptr <8 x float>, ptr %sums, i64 %frames
  %either = fadd <2 x float> %old_gain, %new_gain
  %either_bits = bitcast <2 x float> %either to i64
  %audible = icmp ne i64 %either_bits, 0
  br i1 %audible, label %frame, label %done
frame:
  %out = phi ptr [%sums, %entry], [%next_out, %add]
  %position = phi i64 [%start, %entry], [%next_position, %add]
  %gain = phi <8 x float> [%first_gain, %entry], [%next_gain, %add]
  %whole = lshr i64 %position, 32
  %window = getelementptr float, ptr %first_window, i64 %whole
  %high = lshr i64 %position, 26
  %row_number = and i64 %high, 63
  %row_offset = mul i64 %row_number, %row_size
  %row = getelementptr i8, ptr %filter, i64 %row_offset
  %changes = getelementptr float, ptr %row, i64 %taps
  %low = and i64 %position, 67108863
  %between = sitofp i64 %low to float
  %between_1 = insertelement <32 x float> poison, float %between, i32 0
  %between_32 = shufflevector <32 x float> %between_1, <32 x float> poison, <32 x i32> zeroinitializer
  br label %dot
dot:
  %tap = phi i64 [0, %frame], [%next_tap, %dot]
  %so_far = phi <8 x float> [zeroinitializer, %frame], [%lanes, %dot]
  %input_at = getelementptr float, ptr %window, i64 %tap
  %base_at = getelementptr float, ptr %row, i64 %tap
  %change_at = getelementptr float, ptr %changes, i64 %tap
  %input = load <32 x float>, ptr %input_at, align 4
  %base = load <32 x float>, ptr %base_at, align 4
  %tap_change = load <32 x float>, ptr %change_at, align 4
  %correction = fmul contract <32 x float> %tap_change, %between_32
  %weights = fadd contract <32 x float> %base, %correction
  %products = fmul contract <32 x float> %input, %weights
  %part_0 = shufflevector <32 x float> %products, <32 x float> poison,
    <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %part_1 = shufflevector <32 x float> %products, <32 x float> poison,
    <8 x i32> <i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %part_2 = shufflevector <32 x float> %products, <32 x float> poison,
    <8 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23>
  %part_3 = shufflevector <32 x float> %products, <32 x float> poison,
    <8 x i32> <i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %sum_0 = fadd contract <8 x float> %so_far, %part_0
  %sum_1 = fadd contract <8 x float> %sum_0, %part_1
  %sum_2 = fadd contract <8 x float> %sum_1, %part_2
  %lanes = fadd contract <8 x float> %sum_2, %part_3
  %next_tap = add i64 %tap, 32
  %more_taps = icmp ult i64 %next_tap, %taps
  br i1 %more_taps, label %dot, label %add
add:
  %swapped = shufflevector <8 x float> %lanes, <8 x float> poison,
    <8 x i32> <i32 4, i32 5, i32 6, i32 7, i32 0, i32 1, i32 2, i32 3>
  %twice = fadd <8 x float> %lanes, %swapped
  %before = load <8 x float>, ptr %out, align 4
  %added = fmul contract <8 x float> %twice, %gain
  %after = fadd contract <8 x float> %before, %added
  store <8 x float> %after, ptr %out, align 4
  %next_gain = fadd <8 x float> %gain, %slope
  %next_position = add i64 %position, %step
  %next_out = getelementptr <8 x float>, ptr %out, i64 1
  %more_frames = icmp ult ptr %next_out, %end
  br i1 %more_frames, label %frame, label %done
done:
  ret void
}

; Fetches what one block needs, mixes it, and moves the voice on. Returns whether it has run out.
define internal i1 @render(ptr %voice, ptr %floats, ptr %sums, i64 %frames, double %until) {
entry:
  %old = load %Voice, ptr %voice
  %taps = extractvalue %Voice %old, 1
  %step = extractvalue %Voice %old, 2
  %length = extractvalue %Voice %old, 4
  %looping = extractvalue %Voice %old, 5
  %channels = extractvalue %Voice %old, 6
  %all_kept = extractvalue %Voice %old, 10
  %gain = extractvalue %Voice %old, 11
  %next = extractvalue %Voice %old, 13
  %ahead = extractvalue %Voice %old, 14
  %whole = extractvalue %Voice %old, 15
  %fraction = extractvalue %Voice %old, 16
  %fetched = extractvalue %Voice %old, 17
  %padding = extractvalue %Voice %old, 18
  %skipped = extractvalue %Voice %old, 19

  %distance = mul i64 %step, %frames
  %target = add i64 %fraction, %distance
  %advance = lshr i64 %target, 32
  %half = lshr i64 %taps, 1
  %reach = add i64 %advance, %half
  %needed = add i64 %reach, 1
  %held = call i64 @llvm.smax.i64(i64 %needed, i64 %ahead)
  %missing = sub i64 %held, %ahead
  %left = sub i64 %length, %next
  %until_end = call i64 @llvm.smin.i64(i64 %missing, i64 %left)
  %is_looping = icmp ne i64 %looping, 0
  %got = select i1 %is_looping, i64 %missing, i64 %until_end
  %silence = sub i64 %missing, %got
  %new_ahead = sub i64 %held, %advance

  %old_count = add i64 %ahead, 128
  %new_count = add i64 %new_ahead, 128
  %old_size = shl i64 %old_count, 2
  %new_size = shl i64 %new_count, 2
  %silence_size = shl i64 %silence, 2
  %fresh = getelementptr float, ptr %floats, i64 %old_count
  %silent = getelementptr float, ptr %fresh, i64 %got
  %to_keep = getelementptr float, ptr %floats, i64 %advance
  br label %each_channel
each_channel:
  %channel = phi i64 [0, %entry], [%next_channel, %each_channel]
  %kept = getelementptr [272 x float], ptr %all_kept, i64 %channel
  call void @llvm.memcpy.p0.p0.i64(ptr %floats, ptr %kept, i64 %old_size, i1 false)
  call void @decode(ptr %voice, i64 %channel, i64 %got, ptr %fresh)
  call void @llvm.memset.p0.i64(ptr %silent, i8 0, i64 %silence_size, i1 false)
  call void @resample(ptr %voice, i64 %channel, ptr %floats, ptr %sums, i64 %frames)
  call void @llvm.memcpy.p0.p0.i64(ptr %kept, ptr %to_keep, i64 %new_size, i1 false)
  %next_channel = add i64 %channel, 1
  %more = icmp slt i64 %next_channel, %channels
  br i1 %more, label %each_channel, label %move_on
move_on:
  ; `next` stays at the end of the data until a frame is fetched after it, in case the looping stops.
  %any = icmp sgt i64 %got, 0
  %past = add i64 %next, %got
  %last = sub i64 %past, 1
  %divisor = call i64 @llvm.smax.i64(i64 %length, i64 1)
  %last_within = urem i64 %last, %divisor
  %after_last = add i64 %last_within, 1
  %new_next = select i1 %any, i64 %after_last, i64 %next
  %new_whole = add i64 %whole, %advance
  %new_fraction = and i64 %target, 4294967295
  %new_fetched = add i64 %fetched, %got
  %gap = select i1 %any, i64 %padding, i64 0
  %new_skipped = add i64 %skipped, %gap
  %still_padding = sub i64 %padding, %gap
  %new_padding = add i64 %still_padding, %silence
  %with_12 = insertvalue %Voice %old, <2 x float> %gain, 12
  %with_13 = insertvalue %Voice %with_12, i64 %new_next, 13
  %with_14 = insertvalue %Voice %with_13, i64 %new_ahead, 14
  %with_15 = insertvalue %Voice %with_14, i64 %new_whole, 15
  %with_16 = insertvalue %Voice %with_15, i64 %new_fraction, 16
  %with_17 = insertvalue %Voice %with_16, i64 %new_fetched, 17
  %with_18 = insertvalue %Voice %with_17, i64 %new_padding, 18
  %with_19 = insertvalue %Voice %with_18, i64 %new_skipped, 19
  %with_20 = insertvalue %Voice %with_19, i64 %step, 20
  %new = insertvalue %Voice %with_20, double %until, 21
  store %Voice %new, ptr %voice
  %tail = add i64 %new_ahead, %half
  %run_out = icmp sgt i64 %new_padding, %tail
  ret i1 %run_out
}

; Rounds and clips the sums to 16 bits, clears them, and returns the largest magnitude.
define internal i64 @finish(ptr %sums, ptr %output, i64 %frames) {
entry:
  %count = shl i64 %frames, 1
  br label %sample
sample:
  %index = phi i64 [0, %entry], [%next_index, %sample]
  %peak = phi i64 [0, %entry], [%next_peak, %sample]
  %from = getelementptr <4 x float>, ptr %sums, i64 %index
  %lanes = load <4 x float>, ptr %from, align 4
  store <4 x float> zeroinitializer, ptr %from, align 4
  %sum = call reassoc nsz float @llvm.vector.reduce.fadd.v4f32(float -0.0, <4 x float> %lanes)
  %scaled = fmul float %sum, 32768.0
  %not_high = fcmp olt float %scaled, 32767.0
  %capped = select i1 %not_high, float %scaled, float 32767.0
  %not_low = fcmp ogt float %capped, -32768.0
  %clipped = select i1 %not_low, float %capped, float -32768.0
  %raised = fadd float %clipped, 32768.5  ; positive, so that truncation rounds it
  %rounded = fptosi float %raised to i64
  %value = sub i64 %rounded, 32768
  %short = trunc i64 %value to i16
  %to = getelementptr i16, ptr %output, i64 %index
  store i16 %short, ptr %to
  %negated = sub i64 0, %value
  %magnitude = call i64 @llvm.smax.i64(i64 %value, i64 %negated)
  %next_peak = call i64 @llvm.smax.i64(i64 %magnitude, i64 %peak)
  %next_index = add i64 %index, 1
  %more = icmp ult i64 %next_index, %count
  br i1 %more, label %sample, label %done
done:
  ret i64 %next_peak
}

; Returns the peak, and writes a byte for each voice that says whether it has run out.
define i64 @mix(ptr %voices, ptr %run_out, i64 %count, ptr %floats, ptr %sums, ptr %output, i64 %frames, double %until) {
entry:
  br label %test
test:
  %index = phi i64 [0, %entry], [%next_index, %work]
  %more = icmp ult i64 %index, %count
  br i1 %more, label %work, label %done
work:
  %voice_at = getelementptr ptr, ptr %voices, i64 %index
  %voice = load ptr, ptr %voice_at
  %ended = call i1 @render(ptr %voice, ptr %floats, ptr %sums, i64 %frames, double %until)
  %flag = zext i1 %ended to i8
  %flag_at = getelementptr i8, ptr %run_out, i64 %index
  store i8 %flag, ptr %flag_at
  %next_index = add i64 %index, 1
  br label %test
done:
  %peak = call i64 @finish(ptr %sums, ptr %output, i64 %frames)
  ret i64 %peak
}
