import type { Operation } from "../../shared/api.gen";
import { t } from "../../ui/preferences";

const chinese = new Map(
  `Overlay=叠加分析,Proximity and location=邻近与位置,Rows=记录,Fields and tables=字段与表格,Coordinates=坐标,Quality=质量检查,Shapes=几何形状,
  Generalisation=制图综合,Statistics=空间统计,Land administration=土地管理,add=追加的数据,alias=别名,all=全部,area_unit=面积单位,areas=面积单位,
  attributes=几何属性,averages=取平均的字段,boundary=边界,by=分组字段,count=数量,crs=坐标系,dissolve=融合,distance=距离,drop_empty=删除空几何,
  duplicates=重复键的处理,ellipsoid=按椭球面计算,ends=端点样式,field=字段,field_map=字段对应,field_unit=字段的单位,fields=字段,four_parameters=四参数,
  geometry=几何,id=编号字段,input=输入数据,inputs=输入数据,into=融合方式,invert=反选,join=连接的数据,keep=保留,keep_empty=保留空单元,
  keep_unmatched=保留未匹配的记录,land_class=地类,length_unit=长度单位,limit=数量上限,location=位置,map_sheet=图幅号,matches=匹配方式,max_area=最大面积,
  max_distance=最大距离,min_area=最小面积,min_points=最少点数,name=名称,near=邻近的数据,neighbours=邻居数,on=连接字段,output=输出类型,overlay=叠加的数据,
  parcel_id=地块编号,path=路径,points=点数据,purpose=用途,relation=空间关系,resolution=分辨率,row=行号,rows=记录,seven_parameters=七参数,shape=形状,
  side=方向,single_part=拆为单部件,size=边长,split=分摊的字段,statistics=统计,sums=求和的字段,table=表格,table_on=表格的连接字段,tolerance=容差,type=类型,
  values=新值,where=条件,within=范围,x=X（东）,y=Y（北）,z=Z（高程）,sum=总和,mean=平均值,median=中位数,min=最小值,max=最大值,distinct=不同值个数,
  std=标准差,intersects=相交,overlaps=重叠,contains=包含,touches=相接,crosses=穿越,center_in=中心位于其内,area=面积,perimeter=周长,length=长度,
  Rasters=栅格,Terrain and surfaces=地形与表面,Networks=网络分析,Imagery and places=影像与地名,raster=栅格,rasters=栅格,zones=分区,band=波段,bands=波段,method=方法,
  expression=表达式,breaks=分级断点,rules=规则,closed=区间闭端,others=其余像元,mask=掩膜,all_touched=含所有接触的像元,cell_size=像元大小,like=参照栅格,overlap=重叠处取值,
  background=背景值,z_unit=高程单位,unit=单位,azimuth=方位角,altitude=高度角,exaggeration=夸张系数,interval=间距,base=起算值,levels=等值线的值,observers=观察点,
  observer_height=观察高度,target_height=目标高度,radius=半径,power=幂,network=路网,start=起点,end=终点,via=途经点,minimise=优先,mode=出行方式,speed=速度,
  speed_field=速度字段,oneway_field=单行字段,join_crossings=交叉处连通,max_snap=最大捕捉距离,facilities=设施,direction=方向,routes=输出路线,origins=起点,
  destinations=终点,origin_id=起点编号字段,destination_id=终点编号字段,max_minutes=最长分钟数,minutes=分钟,off_road=离路距离,bbox=经纬度范围,catalog=目录,
  collection=数据集合,from=从,to=到,max_cloud=最大云量,page=页码,scene=影像编号,url=网址,mask_clouds=去云,query=名称,datasets=数据,drive=驾车,walk=步行,bike=骑行,
  time=用时,nearest=最邻近,bilinear=双线性,cubic=三次卷积,majority=众数,degrees=度,percent=百分比,auto=自动,basic=基本,ranks=含中位数和众数,classes=按类别,
  lower=下限,upper=上限,nodata=无数据,idw=反距离权重,linear=线性,first=第一个,last=最后一个,polygons=面,lines=线,cells_with_data=有数据的像元,
  Charts=图表,kind=类型,title=标题,x_title=横轴标题,y_title=纵轴标题,bins=组数,fit=拟合直线,bar=柱状图,stacked=堆积柱状图,line=折线图,pie=饼图,scatter=散点图,
  histogram=直方图,box=箱线图,profile=剖面图,circle=圆形,square=方形,diamond=菱形,triangle=三角形,pentagon=五边形,hexagon=六边形,star=星形,cross=交叉,arrow=箭头,
  diagonal=斜线,back-diagonal=反斜线,horizontal=横线,vertical=竖线,grid=网格,dots=点,dashes=短线,solid=实线,dashed=虚线,dotted=点线,long-dash=长虚线,
  dash-dot=点划线,dash-dot-dot=双点划线,points_in_zones=落在区域内的点数,density=计算每平方公里的数量`
    .split(",")
    .map((pair) => pair.trim().split("=") as [string, string]),
);

/** A group's, a parameter's or a choice's name, as a label. */
export function wordFor(name: string): string {
  const english = name === "crs" ? "CRS" : name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
  return t(english, chinese.get(name) ?? english);
}

/** `within` is also the name of a parameter, where it means an extent. */
export function choiceFor(name: string): string {
  return name === "within" ? t("Within", "位于其内") : wordFor(name);
}

export function titleOf(operation: Operation): string {
  return t(wordFor(operation.name), operation.chinese.split("：")[0] || wordFor(operation.name));
}

export function summaryOf(operation: Operation): string {
  return t(operation.summary, operation.chinese.slice(operation.chinese.indexOf("：") + 1) || operation.summary);
}
