; The mixer's inner loops. kernel.py compiles them for the host and describes their input.

%Job = type {
  ptr,          ; 0  the filter: 129 rows of taps, one for each 128th of a frame and the next frame's first
  i64,          ; 1  the first output's position after the first frame, with 32 bits of fraction
  i64,          ; 2  the step from one output to the next, likewise
  i32,          ; 3  taps in a row, a multiple of 8
  i32,          ; 4  the offset of the first sample
  i32,          ; 5  how many samples
  i32,          ; 6  bytes from one sample to the next
  i32,          ; 7  bits in a sample
  i32,          ; 8  whether samples are floats
  <2 x float>,  ; 9  left and right gain at the block's start
  <2 x float>   ; 10 and at its end
}

declare float @llvm.vector.reduce.fadd.v8f32(float, <8 x float>)
declare float @llvm.fabs.f32(float)

; Turns one channel into floats. Each sample is loaded as 32 bits and shifted to the top.
define internal void @decode(ptr %job, ptr %samples, ptr %floats) {
entry:
  %fields = load %Job, ptr %job, align 1
  %offset = extractvalue %Job %fields, 4
  %count = extractvalue %Job %fields, 5
  %stride = extractvalue %Job %fields, 6
  %bits = extractvalue %Job %fields, 7
  %floating = extractvalue %Job %fields, 8
  %is_float = icmp ne i32 %floating, 0
  %shift = sub i32 32, %bits
  %is_unsigned = icmp eq i32 %bits, 8
  %sign = select i1 %is_unsigned, i32 -2147483648, i32 0
  %first = getelementptr i8, ptr %samples, i32 %offset
  br label %load
load:
  %index = phi i32 [0, %entry], [%next_index, %store]
  %from = phi ptr [%first, %entry], [%next_from, %store]
  %word = load i32, ptr %from, align 1
  br i1 %is_float, label %real, label %integer
integer:
  %top = shl i32 %word, %shift
  %signed = xor i32 %top, %sign
  %wide = sitofp i32 %signed to float
  %scaled = fmul float %wide, 0x3E00000000000000  ; 2 ** -31
  br label %store
real:
  ; A NaN or a wild value would spoil every other sound in the mix, and a denormal is slow.
  %raw = bitcast i32 %word to float
  %size = call float @llvm.fabs.f32(float %raw)
  %not_wild = fcmp olt float %size, 65536.0
  %not_tiny = fcmp ogt float %size, 0x3E00000000000000
  %usable = and i1 %not_wild, %not_tiny
  %tamed = select i1 %usable, float %raw, float 0.0
  br label %store
store:
  %value = phi float [%scaled, %integer], [%tamed, %real]
  %to = getelementptr float, ptr %floats, i32 %index
  store float %value, ptr %to, align 4
  %next_from = getelementptr i8, ptr %from, i32 %stride
  %next_index = add i32 %index, 1
  %more = icmp ult i32 %next_index, %count
  br i1 %more, label %load, label %done
done:
  ret void
}

; Adds one channel to the stereo sums, through a filter that is interpolated between two rows.
define internal void @resample(ptr %job, ptr %floats, ptr %sums, i32 %frames) {
entry:
  %fields = load %Job, ptr %job, align 1
  %filter = extractvalue %Job %fields, 0
  %start = extractvalue %Job %fields, 1
  %step = extractvalue %Job %fields, 2
  %narrow_taps = extractvalue %Job %fields, 3
  %taps = zext i32 %narrow_taps to i64
  %first_gain = extractvalue %Job %fields, 9
  %last_gain = extractvalue %Job %fields, 10
  %change = fsub <2 x float> %last_gain, %first_gain
  %length = uitofp i32 %frames to float
  %length_1 = insertelement <2 x float> poison, float %length, i32 0
  %length_2 = shufflevector <2 x float> %length_1, <2 x float> poison, <2 x i32> zeroinitializer
  %slope = fdiv <2 x float> %change, %length_2
  %end = getelementptr <2 x float>, ptr %sums, i32 %frames
  br label %frame
frame:
  %out = phi ptr [%sums, %entry], [%next_out, %add]
  %position = phi i64 [%start, %entry], [%next_position, %add]
  %gain = phi <2 x float> [%first_gain, %entry], [%next_gain, %add]
  %whole = lshr i64 %position, 32
  %window = getelementptr float, ptr %floats, i64 %whole
  %high = lshr i64 %position, 25
  %row_number = and i64 %high, 127
  %row_offset = mul i64 %row_number, %taps
  %row = getelementptr float, ptr %filter, i64 %row_offset
  %next_row = getelementptr float, ptr %row, i64 %taps
  br label %dot
dot:
  %tap = phi i64 [0, %frame], [%next_tap, %dot]
  %early = phi <8 x float> [zeroinitializer, %frame], [%early_sum, %dot]
  %late = phi <8 x float> [zeroinitializer, %frame], [%late_sum, %dot]
  %input_at = getelementptr float, ptr %window, i64 %tap
  %early_at = getelementptr float, ptr %row, i64 %tap
  %late_at = getelementptr float, ptr %next_row, i64 %tap
  %input = load <8 x float>, ptr %input_at, align 4
  %early_taps = load <8 x float>, ptr %early_at, align 4
  %late_taps = load <8 x float>, ptr %late_at, align 4
  %early_product = fmul contract <8 x float> %input, %early_taps
  %late_product = fmul contract <8 x float> %input, %late_taps
  %early_sum = fadd contract <8 x float> %early, %early_product
  %late_sum = fadd contract <8 x float> %late, %late_product
  %next_tap = add i64 %tap, 8
  %more_taps = icmp ult i64 %next_tap, %taps
  br i1 %more_taps, label %dot, label %add
add:
  %low = and i64 %position, 33554431
  %low_real = sitofp i64 %low to float
  %between = fmul float %low_real, 0x3E60000000000000  ; 2 ** -25
  %between_1 = insertelement <8 x float> poison, float %between, i32 0
  %between_8 = shufflevector <8 x float> %between_1, <8 x float> poison, <8 x i32> zeroinitializer
  %difference = fsub <8 x float> %late_sum, %early_sum
  %correction = fmul contract <8 x float> %difference, %between_8
  %lanes = fadd contract <8 x float> %early_sum, %correction
  %sample = call reassoc nsz float @llvm.vector.reduce.fadd.v8f32(float -0.0, <8 x float> %lanes)
  %sample_1 = insertelement <2 x float> poison, float %sample, i32 0
  %sample_2 = shufflevector <2 x float> %sample_1, <2 x float> poison, <2 x i32> zeroinitializer
  %before = load <2 x float>, ptr %out, align 4
  %share = fmul contract <2 x float> %sample_2, %gain
  %after = fadd contract <2 x float> %before, %share
  store <2 x float> %after, ptr %out, align 4
  %next_gain = fadd <2 x float> %gain, %slope
  %next_position = add i64 %position, %step
  %next_out = getelementptr <2 x float>, ptr %out, i32 1
  %more_frames = icmp ult ptr %next_out, %end
  br i1 %more_frames, label %frame, label %done
done:
  ret void
}

; Rounds and clips the sums to 16 bits, clears them, and returns the largest magnitude.
define internal i32 @finish(ptr %sums, ptr %output, i32 %frames) {
entry:
  %count = shl i32 %frames, 1
  br label %sample
sample:
  %index = phi i32 [0, %entry], [%next_index, %sample]
  %peak = phi i32 [0, %entry], [%next_peak, %sample]
  %from = getelementptr float, ptr %sums, i32 %index
  %sum = load float, ptr %from, align 4
  store float 0.0, ptr %from, align 4
  %scaled = fmul float %sum, 32768.0
  %not_high = fcmp olt float %scaled, 32767.0
  %capped = select i1 %not_high, float %scaled, float 32767.0
  %not_low = fcmp ogt float %capped, -32768.0
  %clipped = select i1 %not_low, float %capped, float -32768.0
  %raised = fadd float %clipped, 32768.5  ; positive, so that truncation rounds it
  %rounded = fptosi float %raised to i32
  %value = sub i32 %rounded, 32768
  %short = trunc i32 %value to i16
  %to = getelementptr i16, ptr %output, i32 %index
  store i16 %short, ptr %to, align 2
  %negative = icmp slt i32 %value, 0
  %negated = sub i32 0, %value
  %size = select i1 %negative, i32 %negated, i32 %value
  %louder = icmp sgt i32 %size, %peak
  %next_peak = select i1 %louder, i32 %size, i32 %peak
  %next_index = add i32 %index, 1
  %more = icmp ult i32 %next_index, %count
  br i1 %more, label %sample, label %done
done:
  ret i32 %next_peak
}

define i32 @mix(ptr %jobs, i32 %count, ptr %samples, ptr %floats, ptr %sums, ptr %output, i32 %frames) {
entry:
  br label %test
test:
  %index = phi i32 [0, %entry], [%next_index, %work]
  %more = icmp ult i32 %index, %count
  br i1 %more, label %work, label %done
work:
  %job = getelementptr %Job, ptr %jobs, i32 %index
  call void @decode(ptr %job, ptr %samples, ptr %floats)
  call void @resample(ptr %job, ptr %floats, ptr %sums, i32 %frames)
  %next_index = add i32 %index, 1
  br label %test
done:
  %peak = call i32 @finish(ptr %sums, ptr %output, i32 %frames)
  ret i32 %peak
}
