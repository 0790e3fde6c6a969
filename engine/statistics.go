package engine

import (
	"encoding/binary"
	"math"

	"github.com/scoria/scoria/vk"
)

// CompiledKernel is what [Options.Compiled] hears of one kernel with one set of constants.
type CompiledKernel struct {
	Name        string // of the first Kernel that needed it
	SPIRV       []byte // as the driver got it
	GroupSize   [3]int
	SharedBytes int
	// Statistics come from the driver's compiler, through VK_KHR_pipeline_executable_properties.
	// Software drivers and a host's device give none.
	Statistics []Statistic
}

// Statistic is a figure of a compiled kernel, such as its registers. Each driver has names of its own.
type Statistic struct {
	Name        string
	Description string
	Value       float64 // 0 or 1 for a truth value
}

func (d *Device) reportCompiled(k *specialized, words []uint32, handle vk.Pipeline) error {
	if d.compiled == nil {
		return nil
	}
	statistics, err := d.statisticsOf(handle)
	if err != nil {
		return err
	}
	code := make([]byte, 0, 4*len(words))
	for _, word := range words {
		code = binary.LittleEndian.AppendUint32(code, word)
	}
	d.compiled(CompiledKernel{
		Name: k.name, SPIRV: code, GroupSize: k.GroupSize, SharedBytes: k.SharedBytes, Statistics: statistics,
	})
	return nil
}

// statisticsOf asks about a compute pipeline's one executable.
func (d *Device) statisticsOf(handle vk.Pipeline) ([]Statistic, error) {
	if !d.physical.statistics {
		return nil, nil
	}
	const call = "vkGetPipelineExecutableStatisticsKHR"
	executable := &vk.PipelineExecutableInfoKHR{SType: vk.StructureTypePipelineExecutableInfoKHR, Pipeline: handle}
	var count uint32
	err := check(call, d.vk.GetPipelineExecutableStatisticsKHR(d.handle, executable, &count, nil))
	if err != nil || count == 0 {
		return nil, err
	}
	list := make([]vk.PipelineExecutableStatisticKHR, count)
	for i := range list {
		list[i].SType = vk.StructureTypePipelineExecutableStatisticKHR
	}
	err = check(call, d.vk.GetPipelineExecutableStatisticsKHR(d.handle, executable, &count, &list[0]))
	if err != nil {
		return nil, err
	}
	var statistics []Statistic
	for _, s := range list[:count] {
		statistics = append(statistics, Statistic{
			Name: vk.GoString(s.Name[:]), Description: vk.GoString(s.Description[:]), Value: statisticValue(s),
		})
	}
	return statistics, nil
}

func statisticValue(s vk.PipelineExecutableStatisticKHR) float64 {
	switch s.Format {
	case vk.PipelineExecutableStatisticFormatBool32KHR:
		return float64(uint32(s.Value))
	case vk.PipelineExecutableStatisticFormatInt64KHR:
		return float64(int64(s.Value))
	case vk.PipelineExecutableStatisticFormatFloat64KHR:
		return math.Float64frombits(s.Value)
	}
	return float64(s.Value)
}
