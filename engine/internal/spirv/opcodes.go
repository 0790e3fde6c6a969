package spirv

// Numbers from the SPIR-V specification, section 3.
const (
	magicNumber = 0x07230203
	headerWords = 5

	opSourceContinued              = 2
	opName                         = 5
	opMemberName                   = 6
	opString                       = 7
	opExtension                    = 10
	opExtInstImport                = 11
	opExtInst                      = 12
	opMemoryModel                  = 14
	opEntryPoint                   = 15
	opExecutionMode                = 16
	opCapability                   = 17
	opTypeVoid                     = 19
	opTypeBool                     = 20
	opTypeInt                      = 21
	opTypeFloat                    = 22
	opTypeVector                   = 23
	opTypeMatrix                   = 24
	opTypeImage                    = 25
	opTypeSampler                  = 26
	opTypeSampledImage             = 27
	opTypeArray                    = 28
	opTypeRuntimeArray             = 29
	opTypeStruct                   = 30
	opTypePointer                  = 32
	opTypeFunction                 = 33
	opConstantTrue                 = 41
	opConstantFalse                = 42
	opConstant                     = 43
	opConstantComposite            = 44
	opSpecConstantTrue             = 48
	opSpecConstantFalse            = 49
	opSpecConstant                 = 50
	opSpecConstantComposite        = 51
	opSpecConstantOp               = 52
	opFunction                     = 54
	opFunctionParameter            = 55
	opFunctionEnd                  = 56
	opFunctionCall                 = 57
	opVariable                     = 59
	opImageTexelPointer            = 60
	opLoad                         = 61
	opStore                        = 62
	opAccessChain                  = 65
	opInBoundsAccessChain          = 66
	opDecorate                     = 71
	opMemberDecorate               = 72
	opGroupMemberDecorate          = 75
	opCompositeConstruct           = 80
	opCompositeExtract             = 81
	opCopyObject                   = 83
	opBitcast                      = 124
	opIAdd                         = 128
	opFAdd                         = 129
	opFSub                         = 131
	opFMul                         = 133
	opULessThan                    = 176
	opShiftRightLogical            = 194
	opBitwiseXor                   = 198
	opBitwiseAnd                   = 199
	opPhi                          = 245
	opLoopMerge                    = 246
	opSelectionMerge               = 247
	opLabel                        = 248
	opBranch                       = 249
	opBranchConditional            = 250
	opReturn                       = 253
	opModuleProcessed              = 330
	opExecutionModeID              = 331
	opDecorateID                   = 332
	opGroupNonUniformBallot        = 339
	opGroupNonUniformInverseBallot = 340
	opDecorateString               = 5632
	opMemberDecorateString         = 5633
	opAtomicFAdd                   = 6035

	capabilityGroupNonUniformBallot    = 64
	capabilitySignedZeroInfNanPreserve = 4466

	modelGLCompute               = 5
	modeLocalSize                = 17
	modeSignedZeroInfNanPreserve = 4461

	classUniformConstant = 0
	classInput           = 1
	classUniform         = 2
	classWorkgroup       = 4
	classPushConstant    = 9
	classImage           = 11
	classStorageBuffer   = 12

	decorationSpecID        = 1
	decorationBlock         = 2
	decorationBufferBlock   = 3
	decorationRowMajor      = 4
	decorationArrayStride   = 6
	decorationMatrixStride  = 7
	decorationBuiltIn       = 11
	decorationRestrict      = 19
	decorationAliased       = 20
	decorationNonWritable   = 24
	decorationNonReadable   = 25
	decorationBinding       = 33
	decorationDescriptorSet = 34
	decorationOffset        = 35
	decorationNoContraction = 42

	builtInNumWorkgroups = 24
	builtInWorkgroupSize = 25
	builtInWorkgroupID   = 26

	dim2D = 1
	dim3D = 2

	scopeSubgroup  = 3
	loopDontUnroll = 2
	glslFma        = 50 // in GLSL.std.450
)
